import { type Command, CommanderError } from 'commander';
import { errorCode } from '../base/errors.ts';
import { EXIT_CODES, printCaughtError } from '../terminal/messages.ts';
import { optimiseLessWithThreads } from './optimiser-flags.ts';
import { buildProgramFor } from './program.ts';
import { defaultToNoTextIfShared } from './text-default.ts';

/**
 * A reader such as `head` may close the pipe early. Ignore that and finish normally, so that a failed gate still sets
 * its exit code.
 */
function onOutputError(error: Error): void {
  if (errorCode(error) !== 'EPIPE') process.exitCode = EXIT_CODES.error;
}

function reportErrorAndGetExitCode(error: unknown): number {
  // Commander has already printed its message, the help or the version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT_CODES.ok : EXIT_CODES.error;
  printCaughtError(error);
  return EXIT_CODES.error;
}

/**
 * Limits heap growth, because V8 lets each thread's heap reach four times the live size before collecting. Commands
 * that must start fast are skipped: they use little memory, and changing a V8 flag makes Node recompile its built-in
 * modules.
 */
async function limitHeapGrowth(_: Command, action: Command): Promise<void> {
  if (action.name() !== 'vitals' && action.name() !== 'vent')
    (await import('node:v8')).setFlagsFromString('--heap-growing-percent=50');
}

export async function main(argv: string[]): Promise<void> {
  process.stdout.on('error', onOutputError);
  process.stderr.on('error', onOutputError);
  try {
    const program = buildProgramFor(argv.slice(2));
    if (argv[2] === 'complete') (await import('./completion.ts')).addCompleteCommand(program);
    await program
      .hook('preAction', limitHeapGrowth)
      .hook('preAction', optimiseLessWithThreads)
      .hook('preAction', defaultToNoTextIfShared)
      .parseAsync(argv);
  } catch (error) {
    process.exitCode = reportErrorAndGetExitCode(error);
  }
}
