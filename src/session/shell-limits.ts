import { head } from '../base/excerpt.ts';
import type { UnparsedCause } from './invocation.ts';

/** Few replies of a model are even this long. */
const MAX_SCRIPT_LENGTH = 100_000;
/** The parser's time is the length of a script times the number of substitutions that are open in it. */
const MAX_OPEN_SUBSTITUTIONS = 100;
const HERE_DOCUMENT = /(?<!<)<<(-?)[ \t]*(?:'([^'\n]{1,100})'|"([^"\n]{1,100})"|(\\?)([\w.-]{1,100}))(?=[\s;&|<>)])/g;

/** The start of a script that is within the limits, and the limit that it passes, if any. */
export function truncateToLimits(source: string): { script: string; cut: UnparsedCause | null } {
  const script = head(source, MAX_SCRIPT_LENGTH);
  if (script.length < 2 * MAX_OPEN_SUBSTITUTIONS) return { script, cut: null };
  let open = 0;
  for (const { 0: mark, index } of script.matchAll(/[$<>][({]|[)}]/g)) {
    open = mark.length > 1 ? open + 1 : Math.max(0, open - 1);
    if (open > MAX_OPEN_SUBSTITUTIONS) return { script: script.slice(0, index), cut: 'too_deep' };
  }
  return { script, cut: script.length < source.length ? 'too_long' : null };
}

function lineEnd(source: string, from: number): number {
  const end = source.indexOf('\n', from);
  return end < 0 ? source.length : end;
}

/** Where the line with the delimiter starts, or the end of the source. */
function bodyEnd(source: string, start: number, delimiter: string, stripsTabs: boolean): number {
  for (let at = start; at < source.length; at = lineEnd(source, at) + 1) {
    const line = source.slice(at, lineEnd(source, at));
    if ((stripsTabs ? line.replace(/^\t+/, '') : line) === delimiter) return at;
  }
  return source.length;
}

/**
 * Replaces the body of each here-document that runs nothing with a short placeholder, by which `bodies` holds it.
 * Quotes and comments are not understood here, so the parser has to confirm that each placeholder is a body.
 */
export function withoutHereDocuments(source: string): { script: string; bodies: Map<string, string> } {
  const bodies = new Map<string, string>();
  const openings = new RegExp(HERE_DOCUMENT);
  let script = '';
  let copied = 0;
  for (let match = openings.exec(source); match && script.length <= MAX_SCRIPT_LENGTH; match = openings.exec(source)) {
    const [, dash, single, double, backslash, bare = ''] = match;
    const start = lineEnd(source, openings.lastIndex) + 1;
    const end = bodyEnd(source, start, single ?? double ?? bare, dash === '-');
    const body = source.slice(start, end);
    openings.lastIndex = end;
    // Where the delimiter has no quotes, the shell runs the substitutions in the body.
    if (body === '' || (backslash === '' && /\$\(|`/.test(body.replace(/\\./gs, '')))) continue;
    const placeholder = `\0${bodies.size}\n`;
    bodies.set(placeholder, body);
    script += source.slice(copied, start) + placeholder;
    copied = end;
  }
  return { script: script + source.slice(copied), bodies };
}
