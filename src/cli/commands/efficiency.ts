import { getEfficiency } from '../../pipeline/efficiency.ts';
import type { ReportOptions } from '../../pipeline/report.ts';
import { renderEfficiency } from '../../render/efficiency.ts';
import type { CommonFlags } from '../flags.ts';
import { withRunOptions } from '../run-options.ts';
import { printReport } from '../terminal.ts';

export async function run(paths: string[], flags: CommonFlags & ReportOptions): Promise<void> {
  const report = await withRunOptions(flags, (options) => getEfficiency({ ...flags, ...options, paths }));
  printReport(report, flags, renderEfficiency);
}
