import { type Command, InvalidArgumentError, Option } from 'commander';
import { examples, nonEmpty, withCommonFlags, withReportFlags } from '../../terminal/flags.ts';

function twoNames(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.length !== 2 || names.includes(''))
    throw new InvalidArgumentError('Give two names with a comma between them.');
  return names;
}

export function addTrendCommands(program: Command): void {
  withReportFlags(withCommonFlags(program.command('drift')))
    .description('find slides and sudden steps, and what changed then')
    .addOption(new Option('--by <grouping>', 'the groups to follow').choices(['project', 'agent', 'model', 'version']))
    .addHelpText('after', examples('obs drift --days 90', 'obs drift --by version --agent claude-code'))
    .action(async (paths, flags) => (await import('./run/drift.ts')).run(paths, flags));

  withReportFlags(withCommonFlags(program.command('compare')), 'all history')
    .description('tell whether a change made things better or worse')
    .option('--date <date>', 'before against since this day, as YYYY-MM-DD')
    .option('--commit <revision>', 'before against since this git commit', nonEmpty)
    .option('--rules <file>', 'each revision of this file in git against the one before', nonEmpty)
    .option('--models <a,b>', 'two models', twoNames)
    .option('--agents <a,b>', 'two agents', twoNames)
    .option('--versions <a,b>', 'two agent versions; 2.1 stands for every 2.1.x', twoNames)
    .option('--projects <a,b>', 'two projects', twoNames)
    .addHelpText(
      'after',
      examples('obs compare --date 2026-03-23', 'obs compare --models sonnet,opus', 'obs compare --rules CLAUDE.md'),
    )
    .action(async (paths, flags) => (await import('./run/compare.ts')).run(paths, flags));
}
