import type { Command } from 'commander';
import { formatHelpExamples, withCommonFlags, withReportFlags } from '../../terminal/flags.ts';

export function addEfficiencyCommand(program: Command): void {
  withReportFlags(withCommonFlags(program.command('efficiency')))
    .description('show where the tokens went, and how many were wasted')
    .addHelpText('after', formatHelpExamples('obs efficiency --days 7 --project shop'))
    .action(async (paths, flags) => (await import('./run.ts')).run(paths, flags));
}
