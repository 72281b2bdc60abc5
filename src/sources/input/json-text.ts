import { parseJson } from '../../base/json.ts';

const QUOTE_OR_NON_FINITE_REGEX = /"|NaN|-?Infinity/g;

/** The index just after the string that opens at `start`; -1 if the text ends first. */
export function endOfString(text: string, start: number): number {
  const mark = text.charAt(start);
  for (let quote = text.indexOf(mark, start + 1); quote >= 0; quote = text.indexOf(mark, quote + 1)) {
    let slashes = 0;
    while (text[quote - 1 - slashes] === '\\') slashes++;
    if (slashes % 2 === 0) return quote + 1;
  }
  return -1;
}

function withNonFiniteAsNull(text: string): string {
  const pieces: string[] = [];
  let from = 0;
  QUOTE_OR_NON_FINITE_REGEX.lastIndex = 0;
  for (let found = QUOTE_OR_NON_FINITE_REGEX.exec(text); found; found = QUOTE_OR_NON_FINITE_REGEX.exec(text)) {
    if (found[0] === '"') {
      const end = endOfString(text, found.index);
      if (end < 0) break;
      QUOTE_OR_NON_FINITE_REGEX.lastIndex = end;
    } else {
      pieces.push(text.slice(from, found.index));
      from = QUOTE_OR_NON_FINITE_REGEX.lastIndex;
    }
  }
  return [...pieces, text.slice(from)].join('null');
}

/** Like `parseJson`, but the NaN, Infinity and -Infinity that Python's json module writes are read as null. */
export function parsePythonJson(text: string): unknown {
  const value = parseJson(text);
  return value === undefined && /NaN|Infinity/.test(text) ? parseJson(withNonFiniteAsNull(text)) : value;
}
