import { type CompareOptions, compareSessions } from '../../pipeline/compare.ts';
import { renderComparisons } from '../../render/comparison.ts';
import type { CommonFlags } from '../flags.ts';
import { withRunOptions } from '../run-options.ts';
import { printReport } from '../terminal.ts';

export async function run(paths: string[], flags: CommonFlags & CompareOptions): Promise<void> {
  const report = await withRunOptions(flags, (options) => compareSessions({ ...flags, ...options, paths }));
  printReport(report, flags, renderComparisons);
}
