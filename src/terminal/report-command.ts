import type { Scope } from '../analysis/selection.ts';
import type { Completeness, ReportOptions } from '../query/report.ts';
import type { Page } from '../render/page.ts';
import type { CommonFlags } from './flags.ts';
import { printReport } from './print.ts';
import { withRunOptions } from './run-options.ts';

export type ReportCommand = (paths: string[], flags: CommonFlags & ReportOptions) => Promise<void>;

/** Builds the command for a report whose flags map directly to its options. */
export function reportCommand<Report extends Scope & Completeness>(
  make: (options: ReportOptions) => Promise<Report>,
  draw: (page: Page, report: Report) => void,
): ReportCommand {
  return async (paths, flags) =>
    printReport(await withRunOptions(flags, (options) => make({ ...flags, ...options, paths })), flags, draw);
}
