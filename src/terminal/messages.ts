import { causeOf, errorCode, UserError } from '../base/errors.ts';
import { oneLine } from '../base/excerpt.ts';

export const EXIT = { done: 0, gateFailed: 1, unable: 2 } as const;

/** A CI runner obeys a line of its log that starts with `::` or holds `##[` or `##vso[`, whoever's words they are. */
export function escapeCiCommands(text: string): string {
  return process.env.GITHUB_ACTIONS || process.env.TF_BUILD
    ? text.replace(/(?<=^[ \t]*:):|(?<=#)#(?=\w*\[)/gm, ' $&')
    : text;
}

export function printError(message: string): void {
  process.stderr.write(`obs: ${escapeCiCommands(oneLine(message))}\n`);
}

/** One line for what the user can fix, and a stack for anything else. */
export function printFailure(error: unknown): void {
  const path = error instanceof Error && 'path' in error ? `${error.path}: ` : '';
  if (error instanceof UserError || errorCode(error) !== undefined) printError(path + causeOf(error));
  else console.error('obs: this is a bug in obs:', error);
}

export function printWarning(message: string): void {
  printError(`warning: ${message}`);
}

/** JSON.stringify leaves DEL, the C1 control codes, the marks that reorder text and a CI runner's commands as they are. */
function escapeUnsafeJson(json: string): string {
  const asEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return json.replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]|#(?=#\w*\[)/g, asEscape);
}

export function jsonText(value: unknown, indent: number): string {
  return `${escapeUnsafeJson(JSON.stringify(value, null, indent))}\n`;
}

export function printJson(value: unknown): void {
  process.stdout.write(jsonText(value, 2));
}

/** Prints what `printJson` would for an object whose first key is a long list, an item at a time. */
export class JsonListPrinter {
  private readonly opening: string;
  private isEmpty: boolean = true;

  constructor(key: string) {
    this.opening = `{\n  "${key}": [`;
  }

  /** Takes the item as pieces of indented JSON. */
  print(pieces: Iterable<string>): void {
    process.stdout.write(`${this.isEmpty ? this.opening : ','}\n    `);
    for (const piece of pieces) process.stdout.write(escapeUnsafeJson(piece).replaceAll('\n', '\n    '));
    this.isEmpty = false;
  }

  end(otherKeys: object): void {
    process.stdout.write(`${this.isEmpty ? this.opening : '\n  '}],${jsonText(otherKeys, 2).slice(1)}`);
  }
}
