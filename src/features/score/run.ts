import { errorMessageOf } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { metricsJsonChunks } from '../../metrics/file.ts';
import { renderGate } from '../../render/gate.ts';
import { startBackgroundScan } from '../../scan/start-jobs.ts';
import type { CommonFlags } from '../../terminal/flags.ts';
import { JsonListPrinter, printWarning } from '../../terminal/messages.ts';
import { finishCommand, printPage } from '../../terminal/print.ts';
import { printNotice } from '../../terminal/prompts.ts';
import { suggestedCommandsFor, withRunOptions } from '../../terminal/run-options.ts';
import { type ScoreOptions, scoreStreaming } from './index.ts';
import { renderScore } from './view.ts';

async function scoreAndPrint(paths: string[], flags: CommonFlags & ScoreOptions): Promise<void> {
  // The JSON for all sessions may not fit in memory, so print each session by itself.
  const json = flags.json ? new JsonListPrinter('sessions') : null;
  // A stored session is found by its id alone, so suggested commands repeat the paths only if one was not stored.
  let isAllStored = flags.store !== false;
  const onForgotten = (): void => {
    isAllStored = false;
  };
  const result = await withRunOptions(flags, (options, clearProgress) =>
    scoreStreaming(
      paths,
      { ...flags, ...options, onForgotten },
      json
        ? (metrics) => {
            if (process.stdout.isTTY) clearProgress();
            json.print(metricsJsonChunks(metrics));
          }
        : undefined,
    ),
  );
  const { sessions, errors, failure_patterns, gate, shared_sessions, spend } = result;
  const hadInput = sessions.some((session) => session.task_metrics.length > 0);
  if (json)
    json.end({ errors, spend, ...(failure_patterns.length > 0 && { failure_patterns }), ...(gate && { gate }) });
  else if (hadInput) {
    printPage((page) => {
      renderScore(page, result, suggestedCommandsFor(isAllStored ? [] : paths, flags));
      if (gate) renderGate(page, gate);
    });
  }
  if (!hadInput && shared_sessions > 0)
    printNotice((page) => page.paragraph(`Wrote ${plural(shared_sessions, 'stored session')} to ${flags.out}.`, ''));
  finishCommand(result, flags.json === true, hadInput || shared_sessions > 0);
}

export async function run(paths: string[], flags: CommonFlags & ScoreOptions): Promise<void> {
  let hasUnstored = false;
  const onUnstored = (): void => {
    hasUnstored = true;
  };
  try {
    await scoreAndPrint(paths, { ...flags, onUnstored });
  } finally {
    if (hasUnstored)
      await startBackgroundScan(process.env).catch((error) =>
        printWarning(`older transcripts were not stored: ${errorMessageOf(error)}`),
      );
  }
}
