import { type Command, Option } from 'commander';
import {
  ALL_PROJECTS_FLAG,
  formatHelpExamples,
  fraction,
  nonEmptyText,
  RESULTS_FLAG,
  withCommonFlags,
  withTextFlags,
} from '../../terminal/flags.ts';

export function addScoreCommand(program: Command): void {
  withTextFlags(withCommonFlags(program.command('score')), 'include transcript text in --out files, copies and CI logs')
    .description('score sessions and store their metrics')
    .argument('[paths...]', "transcripts, folders, or - for stdin (default: your agents' log folders)")
    .option('--last', "only this project's newest session")
    .addOption(
      new Option('--project <name>', 'only this project, by name or folder').argParser(nonEmptyText).conflicts('last'),
    )
    .option('--fail-under <fitness>', 'exit 1 if any session scores below this', fraction)
    .option(...RESULTS_FLAG)
    .option('--out <dir>', 'also write the metrics files here', nonEmptyText)
    .option('--person <name>', 'name whose metrics these are, also in files without text', nonEmptyText)
    .addOption(new Option(...ALL_PROJECTS_FLAG).conflicts(['last', 'project']))
    .option('--no-store', 'do not change the stored metrics')
    .addHelpText(
      'after',
      formatHelpExamples(
        'obs score --last',
        'obs score run.jsonl --fail-under 0.7 --results junit.xml',
        'obs score run.jsonl --fail-under 0.7 --no-store --out metrics',
      ),
    )
    .action(async (paths, flags) => (await import('./run.ts')).run(paths, flags));
}
