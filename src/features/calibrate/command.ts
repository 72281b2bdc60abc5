import { type Command, Option } from 'commander';
import { formatHelpExamples, nonEmptyText, withCommonFlags, withReportFlags } from '../../terminal/flags.ts';

export function addCalibrateCommand(program: Command): void {
  withReportFlags(withCommonFlags(program.command('calibrate')), 'all history')
    .description('fit the usual tokens and time to your work, and suggest a CI threshold')
    .option('--prefer <sentence>', 'what matters to you: thorough, fast or cheap work', nonEmptyText)
    .option('--keep-baselines', 'leave the usual tokens and time as they are')
    .addOption(new Option('--save', 'save the result in your own settings').conflicts('saveProject'))
    .option('--save-project', "save it in the project's obs.config.json")
    .addHelpText(
      'after',
      formatHelpExamples('obs calibrate', `obs calibrate --prefer "I don't mind slower if it's thorough" --save`),
    )
    .action(async (paths, flags) => (await import('./run.ts')).run(paths, flags));
}
