import { doctor } from '../../pipeline/doctor.ts';
import { renderDoctor } from '../../render/doctor.ts';
import type { CommonFlags } from '../flags.ts';
import { EXIT } from '../messages.ts';
import { withRunOptions } from '../run-options.ts';
import { printResult } from '../terminal.ts';

export async function run(paths: string[], flags: CommonFlags): Promise<void> {
  const report = await withRunOptions(flags, (options) => doctor({ ...options, paths }));
  printResult(report, flags, renderDoctor);
  if (report.problems.length > 0) process.exitCode = EXIT.unable;
}
