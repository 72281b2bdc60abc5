import type { ReportScope } from '../analysis/selection.ts';
import type { SuggestedCommands } from '../analysis/suggested-commands.ts';
import type { ReportCompleteness, ReportOptions } from '../query/report.ts';
import type { TerminalPage } from '../render/page.ts';
import type { CommonFlags } from './flags.ts';
import { printReport } from './print.ts';
import { suggestedCommandsFor, withRunOptions } from './run-options.ts';

export type ReportCommand = (
  paths: string[],
  flags: CommonFlags & ReportOptions & { verbose?: boolean },
) => Promise<void>;

/** Builds the command for a report whose flags map directly to its options. */
export function createReportCommand<Report extends ReportScope & ReportCompleteness>(
  make: (options: ReportOptions) => Promise<Report>,
  draw: (page: TerminalPage, report: Report, commands: SuggestedCommands, flags: { verbose?: boolean }) => void,
): ReportCommand {
  return async (paths, flags) => {
    const report = await withRunOptions(flags, (options) => make({ ...flags, ...options, paths }));
    printReport(report, flags, (page) =>
      draw(page, report, suggestedCommandsFor(paths, flags, report.repository), flags),
    );
  };
}
