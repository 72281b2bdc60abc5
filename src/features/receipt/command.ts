import type { Command } from 'commander';
import {
  formatHelpExamples,
  positiveInteger,
  REPO_FLAG,
  withCommonFlags,
  withTextFlags,
} from '../../terminal/flags.ts';

export function addReceiptCommand(program: Command): void {
  withTextFlags(withCommonFlags(program.command('receipt')))
    .description('show a session as a conversation, with its verdict and why')
    .argument('[session]', "a session's id, the start of one, or a path")
    .argument('[paths...]', 'transcripts, metrics files or folders to find it in (default: all stored sessions)')
    .option('--last', "this project's newest session, or the newest under the paths")
    .option('--task <n>', 'only this task, counting from 1', positiveInteger)
    .option('--verbose', 'show every step with its time and tokens, and long texts whole')
    .option(...REPO_FLAG)
    .addHelpText(
      'after',
      formatHelpExamples('obs receipt --last', 'obs receipt 3f2a9c1e --task 2', 'obs receipt 3f2a9c1e metrics'),
    )
    .action(async (session, paths, flags) => (await import('./run.ts')).run(session, paths, flags));
}
