import { type Command, Option } from 'commander';
import {
  formatHelpExamples,
  HELP_HEADINGS,
  positiveInteger,
  withCommonFlags,
  withFilterFlags,
  withNoStoreFlag,
  withTextFlags,
} from '../../terminal/flags.ts';

export function addSearchCommand(program: Command): void {
  const search = program
    .command('search')
    .description("find sessions by your words, the agent's replies, errors or an id")
    .argument('<words...>', 'plain text; put a phrase in double quotes, and -- before a word that starts with a dash')
    .option('--limit <n>', 'maximum number of sessions (default: 10, or 1000 with --json)', positiveInteger)
    .addOption(
      new Option('--from <paths...>', 'search these paths instead of the stored sessions').helpGroup(
        HELP_HEADINGS.sessions,
      ),
    );
  withTextFlags(withNoStoreFlag(withFilterFlags(withCommonFlags(search), 'all history')))
    .addHelpText(
      'after',
      formatHelpExamples('obs search shadow branch', `obs search '"fix tests"' --project shop`, 'obs search 3f2a9c1e'),
    )
    .action(async (words, flags) => (await import('./run.ts')).run(words, flags));
}
