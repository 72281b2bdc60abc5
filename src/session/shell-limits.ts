import { firstChars } from '../base/excerpt.ts';
import type { UnparsedCause } from './invocation.ts';

/** Model replies are rarely this long. */
export const MAX_SCRIPT_LENGTH = 100_000;
/** Parsing time grows with the script's length times the number of nested substitutions. */
export const MAX_OPEN_SUBSTITUTIONS = 100;
const HERE_DOCUMENT_START_REGEX =
  /(?<!<)<<(-?)[ \t]*(?:'([^'\n]{1,100})'|"([^"\n]{1,100})"|(\\?)([\w.-]{1,100}))(?=[\s;&|<>)])/g;

/** `cut` says which limit the script exceeded, if any. */
export function truncateToLimits(source: string): { script: string; cut: UnparsedCause | null } {
  const script = firstChars(source, MAX_SCRIPT_LENGTH);
  const mayBeTooDeep = (script.match(/[$<>][({]/g)?.length ?? 0) > MAX_OPEN_SUBSTITUTIONS;
  let open = 0;
  for (const { 0: mark, index } of mayBeTooDeep ? script.matchAll(/[$<>][({]|[)}]/g) : []) {
    open = mark.length > 1 ? open + 1 : Math.max(0, open - 1);
    if (open > MAX_OPEN_SUBSTITUTIONS) return { script: script.slice(0, index), cut: 'too_deep' };
  }
  return { script, cut: script.length < source.length ? 'too_long' : null };
}

function findLineEnd(source: string, from: number): number {
  const end = source.indexOf('\n', from);
  return end < 0 ? source.length : end;
}

/** The start of the delimiter's line, or the end of the source if there is none. */
function findHereDocumentEnd(source: string, start: number, delimiter: string, stripsTabs: boolean): number {
  for (let at = start; at < source.length; at = findLineEnd(source, at) + 1) {
    const line = source.slice(at, findLineEnd(source, at));
    if ((stripsTabs ? line.replace(/^\t+/, '') : line) === delimiter) return at;
  }
  return source.length;
}

/**
 * Replaces each here-document body that runs no commands with a short placeholder, which is its key in `bodies`. This
 * ignores quotes and comments, so the caller must confirm with the parser that each placeholder is really a body.
 */
export function withoutHereDocuments(source: string): { script: string; bodies: Map<string, string> } {
  const bodies = new Map<string, string>();
  const openings = new RegExp(HERE_DOCUMENT_START_REGEX);
  let script = '';
  let copied = 0;
  for (let match = openings.exec(source); match && script.length <= MAX_SCRIPT_LENGTH; match = openings.exec(source)) {
    const [, dash, single, double, backslash, bare = ''] = match;
    const start = findLineEnd(source, openings.lastIndex) + 1;
    const end = findHereDocumentEnd(source, start, single ?? double ?? bare, dash === '-');
    const body = source.slice(start, end);
    openings.lastIndex = end;
    // If the delimiter is unquoted, the shell runs the substitutions in the body.
    if (body === '' || (backslash === '' && /\$\(|`/.test(body.replace(/\\./gs, '')))) continue;
    const placeholder = `\0${bodies.size}\n`;
    bodies.set(placeholder, body);
    script += source.slice(copied, start) + placeholder;
    copied = end;
  }
  return { script: script + source.slice(copied), bodies };
}
