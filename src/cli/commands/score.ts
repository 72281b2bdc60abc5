import { jsonPiecesOf } from '../../metrics/file.ts';
import { type ScoreOptions, scoreInTurn } from '../../pipeline/score.ts';
import { renderGate } from '../../render/gate.ts';
import { renderScore } from '../../render/score.ts';
import type { CommonFlags } from '../flags.ts';
import { JsonList } from '../messages.ts';
import { withRunOptions } from '../run-options.ts';
import { conclude, printPage } from '../terminal.ts';

export async function run(paths: string[], flags: CommonFlags & ScoreOptions): Promise<void> {
  // All the sessions' JSON can be more than fits in memory, so each is printed as it comes.
  const json = flags.json ? new JsonList('sessions') : null;
  const result = await withRunOptions(flags, (options, clearProgress) =>
    scoreInTurn(paths, { ...flags, ...options }, (metrics) => {
      if (json && process.stdout.isTTY) clearProgress();
      json?.print(jsonPiecesOf(metrics));
    }),
  );
  const { sessions, errors, failure_patterns, gate } = result;
  const hadInput = sessions.some((session) => session.task_metrics.length > 0);
  if (json) json.end({ errors, ...(failure_patterns.length > 0 && { failure_patterns }), ...(gate && { gate }) });
  else if (hadInput) {
    printPage((page) => {
      renderScore(page, result);
      if (gate) renderGate(page, gate);
    });
  }
  conclude(result, flags.json === true, hadInput);
}
