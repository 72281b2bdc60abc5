import { findAllMatches, matchAt, matchEnd } from '../base/matches.ts';
import type { Span } from './spans.ts';

const KEY_BEGIN_OR_END_REGEX = /-{4,5} ?(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-{4,5}|Private-Lines: \d+/g;
/** A line of the key, or a header as in an encrypted key. Line breaks may be escaped if the key is in a string. */
const KEY_BODY_LINE_REGEX =
  /(?:[\s"',]|\\{1,2}[nr]|\+ ){0,80}(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\s\\]{1,80}|[\w+/=]{16,})/y;
const ONLY_KEY_CHARACTERS_REGEX = /^[\w+/=\s\\"',:.-]*$/;
/** The last line of a key, and its checksum, can be shorter than the others. */
const MAX_KEY_TAIL_LENGTH = 200;

function findKeyBodyEnd(text: string, from: number): number {
  let end = from;
  for (let line = matchAt(KEY_BODY_LINE_REGEX, text, end); line; line = matchAt(KEY_BODY_LINE_REGEX, text, end))
    end = matchEnd(line);
  return end;
}

function findKeyBodyStart(text: string, to: number, earliest: number): number {
  let start = to;
  while (start > earliest && /[\w+/=\s\\]/.test(text.charAt(start - 1))) start--;
  const firstLine = text.slice(start, to).search(/[\w+/=]{16}/);
  return firstLine < 0 ? to : start + firstLine;
}

/** Finds private key blocks, even if truncated at either end. A BEGIN or END line with no key next to it is kept. */
export function findPrivateKeys(text: string): Span[] {
  if (!text.includes('PRIVATE KEY') && !text.includes('Private-Lines')) return [];
  const spans: Span[] = [];
  const boundaries = findAllMatches(KEY_BEGIN_OR_END_REGEX, text);
  boundaries.forEach((boundary, at) => {
    const previous = boundaries[at - 1];
    if (boundary[1] !== 'END') {
      const end = findKeyBodyEnd(text, matchEnd(boundary));
      if (end > matchEnd(boundary)) spans.push([boundary.index, end]);
      return;
    }
    const open = spans.at(-1);
    const rest = open && open[0] === previous?.index ? text.slice(open[1], boundary.index) : null;
    if (open && rest !== null && rest.length <= MAX_KEY_TAIL_LENGTH && ONLY_KEY_CHARACTERS_REGEX.test(rest)) {
      spans.push([open[1], matchEnd(boundary)]);
      return;
    }
    const start = findKeyBodyStart(text, boundary.index, previous ? matchEnd(previous) : 0);
    if (start < boundary.index) spans.push([start, matchEnd(boundary)]);
  });
  return spans;
}
