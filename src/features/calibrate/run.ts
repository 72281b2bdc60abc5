import type { CommonFlags } from '../../terminal/flags.ts';
import { printJson } from '../../terminal/messages.ts';
import { finishCommand, printPage } from '../../terminal/print.ts';
import { suggestedCommandsFor, withRunOptions } from '../../terminal/run-options.ts';
import { type CalibrateOptions, calibrate } from './index.ts';
import { renderCalibration } from './view.ts';

type Flags = CommonFlags & Omit<CalibrateOptions, 'save'> & { save?: boolean; saveProject?: boolean };

export async function run(paths: string[], flags: Flags): Promise<void> {
  const save = flags.saveProject ? 'project' : flags.save ? 'user' : undefined;
  const report = await withRunOptions(flags, (options) => calibrate({ ...flags, ...options, paths, save }));
  const rerun = suggestedCommandsFor(paths, flags).rerun('calibrate', {
    prefer: flags.prefer,
    'keep-baselines': flags.keepBaselines,
  });
  if (flags.json) printJson(report);
  else if (report.complete || report.total_tasks > 0)
    printPage((page) => renderCalibration(page, report, flags.keepBaselines === true, rerun));
  finishCommand(report, flags.json === true, true);
}
