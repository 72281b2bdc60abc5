import { basename } from 'node:path';
import completer from '@bomb.sh/tab';
import describeTo from '@bomb.sh/tab/commander';
import type { Command } from 'commander';

/** Tells the shell to use its default file name completion. */
const FILE_COMPLETION_DIRECTIVE = ':0';

export function printCompletionScript(shell: string): void {
  const name = basename(process.argv[1] ?? '') === 'agent-obs' ? 'agent-obs' : 'obs';
  completer.setup(name, name, shell);
  // Unlike the other shells, bash falls back to file names only when configured to.
  if (shell === 'bash') console.log(`compopt -o default ${name}`);
}

/** Adds the command that the completion script runs on each Tab press. */
export function addCompleteCommand(program: Command): void {
  describeTo(program);
  completer.commands.delete('complete');
  // The library always disables the shell's file completion. Override that, since most arguments are paths.
  const internals = completer as unknown as { complete(word: string): void };
  const print = internals.complete.bind(completer);
  internals.complete = (word) =>
    completer.completions.length > 0 ? print(word) : console.log(FILE_COMPLETION_DIRECTIVE);
}
