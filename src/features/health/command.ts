import { type Command, Option } from 'commander';
import { REPORT_GROUPINGS } from '../../analysis/groupings.ts';
import {
  ALL_PROJECTS_FLAG,
  formatHelpExamples,
  fraction,
  nonEmptyText,
  REPO_FLAG,
  withCommonFlags,
  withFilterFlags,
  withNoStoreFlag,
  withReportFlags,
  withTextFlags,
} from '../../terminal/flags.ts';

/** Makes `program` show the first screen. It is what `obs` does without a command. */
export function addFirstScreen(program: Command): Command {
  return withTextFlags(withNoStoreFlag(withFilterFlags(withCommonFlags(program), '30')))
    .addOption(new Option(...ALL_PROJECTS_FLAG).conflicts('project'))
    .action(async (flags) => (await import('./run/first-screen.ts')).run(flags));
}

export function addHealthReportCommand(program: Command): void {
  withReportFlags(
    withCommonFlags(program.command('health-report')),
    '30',
    'show transcript text in Markdown and in a CI job too',
  )
    .description('say whether the agent is getting worse, and what to change')
    .addOption(
      new Option('--by <grouping>', 'show fitness, spend and what shipped for each of these').choices(REPORT_GROUPINGS),
    )
    .option(...REPO_FLAG)
    .option('--verbose', 'show every row, and the statistics')
    .option('--html <file>', 'also write the report as one web page, with charts and receipts', nonEmptyText)
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .addOption(new Option(...ALL_PROJECTS_FLAG).conflicts('project'))
    .option('--fail-under <fitness>', "exit 1 if the window's mean is below this", fraction)
    .addHelpText(
      'after',
      formatHelpExamples(
        'obs health-report --days 7 --project shop',
        'obs health-report --by model',
        'obs health-report --html report.html --no-text',
        'obs health-report metrics/ --fail-under 0.7',
      ),
    )
    .action(async (paths, flags) => (await import('./run/report.ts')).run(paths, flags));
}
