import { type ScoreOptions, scorePaths } from '../../pipeline/score.ts';
import { renderGate } from '../../render/gate.ts';
import { renderScore } from '../../render/score.ts';
import type { CommonFlags } from '../flags.ts';
import { printJson } from '../messages.ts';
import { withRunOptions } from '../run-options.ts';
import { conclude, printPage } from '../terminal.ts';

export async function run(paths: string[], flags: CommonFlags & ScoreOptions): Promise<void> {
  const result = await withRunOptions(flags, (options) => scorePaths(paths, { ...flags, ...options }));
  const { sessions, errors, gate } = result;
  const hadInput = sessions.some((session) => session.task_metrics.length > 0);
  if (flags.json) printJson({ sessions, errors, ...(gate && { gate }) });
  else if (hadInput) {
    printPage((page) => {
      renderScore(page, result);
      if (gate) renderGate(page, gate);
    });
  }
  conclude(result, flags.json === true, hadInput);
}
