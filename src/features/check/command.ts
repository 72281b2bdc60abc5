import { type Command, Option } from 'commander';
import {
  ALL_PROJECTS_FLAG,
  formatHelpExamples,
  nonEmptyText,
  RESULTS_FLAG,
  withCommonFlags,
  withReportFlags,
} from '../../terminal/flags.ts';

export function addCheckCommand(program: Command): void {
  withReportFlags(withCommonFlags(program.command('check')))
    .description('gate on the guards and assertions in obs.config.json')
    .option(...RESULTS_FLAG)
    .addOption(new Option(...ALL_PROJECTS_FLAG).conflicts('project'))
    .option('--baseline <file>', 'also compare with this baseline', nonEmptyText)
    .option('--update-baseline', 'write the baseline from these sessions')
    .addOption(
      new Option('--format <name>', 'what to print').choices(['table', 'json', 'markdown', 'junit']).conflicts('json'),
    )
    .option('--junit <file>', 'also write JUnit XML here', nonEmptyText)
    .addHelpText(
      'after',
      formatHelpExamples(
        'obs check run.jsonl',
        'obs check metrics --baseline obs.baseline.json --update-baseline',
        'obs check --format markdown',
      ),
    )
    .action(async (paths, flags) => (await import('./run.ts')).run(paths, flags));
}
