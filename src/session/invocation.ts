export const UNPARSED_CAUSES = ['too_long', 'too_deep', 'bad_syntax'] as const;
export type UnparsedCause = (typeof UNPARSED_CAUSES)[number];

/** One program run by a shell command, with launchers such as `sudo` or `npx` taken off. */
export interface Invocation {
  /** The file name alone, in lower case and without `.exe`. */
  program: string;
  /** The program as it was written. */
  path: string;
  args: string[];
  /** The words that were taken off, each with a space after it. */
  launchers: string;
  /** Its output goes to another program, which also hides its exit code. */
  piped: boolean;
  /** The whole command can succeed although this program failed, or never ran. */
  masked: boolean;
  /** The operator before it, where it runs only if the program before it succeeded or failed. */
  follows: '&&' | '||' | null;
  inBackground: boolean;
  /** Where `cd` had led when it ran: absolute, or from the folder that the command began in. */
  folder: string;
  /** Files that its output is redirected to. */
  writes: readonly string[];
  /** The output is added to the end of those files. */
  appends: boolean;
  /** The here-document on its standard input. */
  input: string;
  /** Set where this is no program, but stands for a part of the command that was not parsed and may run any. */
  unparsed?: UnparsedCause;
}

export function commandLineOf({ launchers, path, args }: Invocation): string {
  return launchers + [path, ...args].join(' ');
}

export function operandsOf(invocation: Invocation): string[] {
  return invocation.args.filter((arg) => !arg.startsWith('-'));
}

export function asksForHelp({ program, args }: Invocation): boolean {
  const bareDashH = args.at(-1) === '-h' && args.length <= 3 && !['ls', 'du', 'df', 'sort', 'free'].includes(program);
  return program === 'man' || args.includes('--help') || args.includes('-help') || args[0] === 'help' || bareDashH;
}

/** The word that mini-swe-agent has its agent print to hand in the work. */
export const SUBMIT_MARKER: RegExp = /\b(?:COMPLETE_TASK_AND_SUBMIT|MINI_SWE_AGENT)_FINAL_OUTPUT\b/;
