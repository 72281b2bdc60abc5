import { basename } from 'node:path';
import completer from '@bomb.sh/tab';
import describeTo from '@bomb.sh/tab/commander';
import type { Command } from 'commander';

/** The shell then completes the names of files. */
const DEFAULT_COMPLETION = ':0';

export function printScript(shell: string): void {
  const name = basename(process.argv[1] ?? '') === 'agent-obs' ? 'agent-obs' : 'obs';
  completer.setup(name, name, shell);
  // Unlike the other shells, bash falls back on the names of files only if it is told to.
  if (shell === 'bash') console.log(`compopt -o default ${name}`);
}

/** Adds the command that the script calls at each Tab. */
export function addCompleter(program: Command): void {
  describeTo(program);
  completer.commands.delete('complete');
  // The library always turns the shell's own completion off, and most arguments here are paths.
  const internals = completer as unknown as { complete(word: string): void };
  const print = internals.complete.bind(completer);
  internals.complete = (word) => (completer.completions.length > 0 ? print(word) : console.log(DEFAULT_COMPLETION));
}
