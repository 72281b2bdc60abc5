export const UNPARSED_CAUSES = ['too_long', 'too_deep', 'bad_syntax'] as const;
export type UnparsedCause = (typeof UNPARSED_CAUSES)[number];

/**
 * One program run by a shell command, with launchers such as `sudo` or `npx` removed. A PowerShell cmdlet is given as
 * the Unix program that does the same, and a Windows path has forward slashes.
 */
export interface Invocation {
  /** The file name alone, in lower case and without an extension such as `.exe`. */
  program: string;
  /** The program as it was written. */
  path: string;
  args: string[];
  /** The launcher words that were removed, each followed by a space. */
  launchers: string;
  /** The launchers of the shells that run this program's script, as `sudo` in `sudo bash -c '…'`. */
  outerLaunchers: string;
  /** Its output goes to another program, which also hides its exit code. */
  piped: boolean;
  /** The whole command can succeed although this program failed, or never ran. */
  masked: boolean;
  /** The operator before it, if it runs only when the previous program succeeds or fails. */
  follows: '&&' | '||' | null;
  inBackground: boolean;
  /** The working folder after any `cd`: absolute, or relative to the folder where the command started. */
  folder: string;
  /** Files that its output is redirected to. */
  writes: readonly string[];
  /** Whether the output is appended to those files. */
  appends: boolean;
  /** The here-document on its standard input. */
  input: string;
  /** The command as it was written, if that was in PowerShell or `cmd.exe`. */
  windowsLine?: string;
  /** It runs inside PowerShell, so it leaves `$LASTEXITCODE` as it was. */
  isCmdlet?: boolean;
  /** PowerShell captures or discards its output. */
  hidesOutput?: boolean;
  /** It is in a PowerShell branch or block that may not have run, so its silence proves nothing. */
  mayNotRun?: boolean;
  /** Set on a placeholder for a part of the command that was not parsed, and so may have run anything. */
  unparsed?: UnparsedCause;
}

export function commandLineOf({ windowsLine, launchers, path, args }: Invocation): string {
  return windowsLine ?? launchers + [path, ...args].join(' ');
}

export function operandsOf(invocation: Invocation): string[] {
  return invocation.args.filter((arg) => !arg.startsWith('-'));
}

export function asksForHelp({ program, args }: Invocation): boolean {
  const bareDashH = args.at(-1) === '-h' && args.length <= 3 && !['ls', 'du', 'df', 'sort', 'free'].includes(program);
  return program === 'man' || args.includes('--help') || args.includes('-help') || args[0] === 'help' || bareDashH;
}

/** mini-swe-agent tells the model to print this marker to submit its work. */
export const SUBMIT_MARKER_REGEX: RegExp = /\b(?:COMPLETE_TASK_AND_SUBMIT|MINI_SWE_AGENT)_FINAL_OUTPUT\b/;
