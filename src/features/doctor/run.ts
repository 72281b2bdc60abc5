import type { CommonFlags } from '../../terminal/flags.ts';
import { EXIT_CODES } from '../../terminal/messages.ts';
import { printResult } from '../../terminal/print.ts';
import { withRunOptions } from '../../terminal/run-options.ts';
import { doctor } from './index.ts';
import { renderDoctor } from './view.ts';

export async function run(paths: string[], flags: CommonFlags): Promise<void> {
  const report = await withRunOptions(flags, (options) => doctor({ ...options, paths }));
  printResult(report, flags, renderDoctor);
  if (report.problems.length > 0) process.exitCode = EXIT_CODES.error;
}
