import { doctor } from '../../pipeline/doctor.ts';
import { renderDoctor } from '../../render/doctor.ts';
import type { CommonFlags } from '../flags.ts';
import { EXIT, printJson } from '../messages.ts';
import { withRunOptions } from '../run-options.ts';
import { printPage } from '../terminal.ts';

export async function run(paths: string[], flags: CommonFlags): Promise<void> {
  const report = await withRunOptions(flags, (options) => doctor({ ...options, paths }));
  if (flags.json) printJson(report);
  else printPage((page) => renderDoctor(page, report));
  if (report.problems.length > 0) process.exitCode = EXIT.unable;
}
