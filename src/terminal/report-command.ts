import type { ReportScope } from '../analysis/selection.ts';
import type { ReportCompleteness, ReportOptions } from '../query/report.ts';
import type { TerminalPage } from '../render/page.ts';
import type { CommonFlags } from './flags.ts';
import { printReport } from './print.ts';
import { withRunOptions } from './run-options.ts';

export type ReportCommand = (paths: string[], flags: CommonFlags & ReportOptions) => Promise<void>;

/** Builds the command for a report whose flags map directly to its options. */
export function createReportCommand<Report extends ReportScope & ReportCompleteness>(
  make: (options: ReportOptions) => Promise<Report>,
  draw: (page: TerminalPage, report: Report) => void,
): ReportCommand {
  return async (paths, flags) =>
    printReport(await withRunOptions(flags, (options) => make({ ...flags, ...options, paths })), flags, draw);
}
