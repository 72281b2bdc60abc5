import { type Command, InvalidArgumentError, Option } from 'commander';
import { formatHelpExamples, nonEmptyText, withCommonFlags, withReportFlags } from '../../terminal/flags.ts';

function parseTwoNames(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.length !== 2 || names.includes(''))
    throw new InvalidArgumentError('Give two names with a comma between them.');
  return names;
}

export function addTrendCommands(program: Command): void {
  withReportFlags(withCommonFlags(program.command('drift')))
    .description('find gradual and sudden changes, and their possible causes')
    .addOption(
      new Option('--by <grouping>', 'show a trend for each of these groups').choices([
        'project',
        'agent',
        'model',
        'version',
      ]),
    )
    .option('--verbose', 'also show slopes, R², p-values and a chart of every measure')
    .addHelpText('after', formatHelpExamples('obs drift --days 90', 'obs drift --by version --agent claude-code'))
    .action(async (paths, flags) => (await import('./run/drift.ts')).run(paths, flags));

  withReportFlags(withCommonFlags(program.command('compare')), 'all history')
    .description('tell whether a change made things better or worse')
    .option('--date <date>', 'compare before and after this day, as YYYY-MM-DD')
    .option('--commit <revision>', 'compare before and after this git commit', nonEmptyText)
    .option('--rules <file>', 'compare each git revision of this file with the previous one', nonEmptyText)
    .option('--models <a,b>', 'two models', parseTwoNames)
    .option('--agents <a,b>', 'two agents', parseTwoNames)
    .option('--versions <a,b>', 'two agent versions; 2.1 stands for every 2.1.x', parseTwoNames)
    .option('--projects <a,b>', 'two projects', parseTwoNames)
    .option('--verbose', 'also show the measures that are undecided')
    .addHelpText(
      'after',
      formatHelpExamples(
        'obs compare --date 2026-03-23',
        'obs compare --models sonnet,opus',
        'obs compare --rules CLAUDE.md',
      ),
    )
    .action(async (paths, flags) => (await import('./run/compare.ts')).run(paths, flags));
}
