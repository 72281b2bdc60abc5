import type { Command } from 'commander';
import { formatHelpExamples } from '../../terminal/flags.ts';

export function addForgetCommand(program: Command): void {
  program
    .command('forget')
    .description('remove a session or a failure entry, and skip it in future')
    .argument('<session>', "a session's or an entry's id, the start of one, or a path")
    .option('--undo', 'let it be stored again')
    .option('--json', 'print JSON')
    .addHelpText('after', formatHelpExamples('obs forget 3f2a9c1e'))
    .action(async (session, flags) => (await import('./run.ts')).run(session, flags));
}
