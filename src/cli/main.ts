import { type Command, CommanderError } from 'commander';
import { errorCode } from '../base/errors.ts';
import { EXIT, printFailure } from '../terminal/messages.ts';
import { buildProgram } from './program.ts';
import { applyTextDefault } from './text-default.ts';

/**
 * A reader such as `head` may close the pipe early. The run still ends in the usual way, so that a failed gate keeps
 * its exit code.
 */
function onOutputError(error: Error): void {
  if (errorCode(error) !== 'EPIPE') process.exitCode = EXIT.unable;
}

function handleError(error: unknown): number {
  // Commander has already printed its message, the help or the version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.unable;
  printFailure(error);
  return EXIT.unable;
}

/**
 * V8 lets a heap grow to four times what is in use before it collects, in every thread. The commands that must be quick
 * hold little, and with a changed flag Node would have to compile its own modules again.
 */
async function limitHeap(_: Command, action: Command): Promise<void> {
  if (action.name() !== 'vitals' && action.name() !== 'vent')
    (await import('node:v8')).setFlagsFromString('--heap-growing-percent=50');
}

export async function main(argv: string[]): Promise<void> {
  process.stdout.on('error', onOutputError);
  process.stderr.on('error', onOutputError);
  try {
    const program = buildProgram();
    if (argv[2] === 'complete') (await import('./completion.ts')).addCompleter(program);
    await program.hook('preAction', limitHeap).hook('preAction', applyTextDefault).parseAsync(argv);
  } catch (error) {
    process.exitCode = handleError(error);
  }
}
