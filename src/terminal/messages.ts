import { errorCode, errorMessageOf, UserError } from '../base/errors.ts';
import { oneLine } from '../base/one-line.ts';

export const EXIT_CODES = { ok: 0, gateFailed: 1, error: 2 } as const;

/**
 * CI runners treat a log line that starts with `::` or contains `##[` or `##vso[` as a command, even in quoted text.
 */
export function escapeCiCommands(text: string): string {
  return process.env.GITHUB_ACTIONS || process.env.TF_BUILD
    ? text.replace(/(?<=^[ \t]*:):|(?<=#)#(?=\w*\[)/gm, ' $&')
    : text;
}

export function printError(message: string): void {
  process.stderr.write(`obs: ${escapeCiCommands(oneLine(message))}\n`);
}

/** Prints one line for an error that the user can fix, and a stack trace for any other. */
export function printCaughtError(error: unknown): void {
  const path = error instanceof Error && 'path' in error ? `${error.path}: ` : '';
  if (error instanceof UserError || errorCode(error) !== undefined) printError(path + errorMessageOf(error));
  else console.error('obs: this is a bug in obs:', error);
}

export function printWarning(message: string): void {
  printError(`warning: ${message}`);
}

/** JSON.stringify does not escape DEL, C1 control codes, bidirectional text controls or CI runner commands. */
function escapeUnsafeJson(json: string): string {
  const asEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return json.replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]|#(?=#\w*\[)/g, asEscape);
}

export function formatSafeJson(value: unknown, indent: number): string {
  return `${escapeUnsafeJson(JSON.stringify(value, null, indent))}\n`;
}

export function printJson(value: unknown): void {
  process.stdout.write(formatSafeJson(value, 2));
}

/** Streams an object whose first key holds a long list, one item at a time. The output matches `printJson`. */
export class JsonListPrinter {
  private readonly opening: string;
  private isEmpty: boolean = true;

  constructor(key: string) {
    this.opening = `{\n  "${key}": [`;
  }

  /** Prints one item, given as chunks of indented JSON. */
  print(chunks: Iterable<string>): void {
    process.stdout.write(`${this.isEmpty ? this.opening : ','}\n    `);
    for (const chunk of chunks) process.stdout.write(escapeUnsafeJson(chunk).replaceAll('\n', '\n    '));
    this.isEmpty = false;
  }

  end(otherKeys: object): void {
    process.stdout.write(`${this.isEmpty ? this.opening : '\n  '}],${formatSafeJson(otherKeys, 2).slice(1)}`);
  }
}
