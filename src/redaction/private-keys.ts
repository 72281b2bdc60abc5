import { endOf, matchAt, matchesOf, type Span } from './spans.ts';

const BOUNDARY = /-{4,5} ?(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-{4,5}|Private-Lines: \d+/g;
/** A line of the key, or a header as in an encrypted key. Line breaks may be escaped if the key is in a string. */
const LINE = /(?:[\s"',]|\\{1,2}[nr]|\+ ){0,80}(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\s\\]{1,80}|[\w+/=]{16,})/y;
const ONLY_KEY_CHARACTERS = /^[\w+/=\s\\"',:.-]*$/;
/** The last line of a key, and its checksum, can be shorter than the others. */
const MAX_REMAINDER_LENGTH = 200;

function endOfLines(text: string, from: number): number {
  let end = from;
  for (let line = matchAt(LINE, text, end); line; line = matchAt(LINE, text, end)) end = endOf(line);
  return end;
}

function startOfLines(text: string, to: number, earliest: number): number {
  let start = to;
  while (start > earliest && /[\w+/=\s\\]/.test(text.charAt(start - 1))) start--;
  const firstLine = text.slice(start, to).search(/[\w+/=]{16}/);
  return firstLine < 0 ? to : start + firstLine;
}

/** Finds private key blocks, even if truncated at either end. A BEGIN or END line with no key next to it is kept. */
export function findPrivateKeys(text: string): Span[] {
  if (!text.includes('PRIVATE KEY') && !text.includes('Private-Lines')) return [];
  const spans: Span[] = [];
  const boundaries = matchesOf(BOUNDARY, text);
  boundaries.forEach((boundary, at) => {
    const previous = boundaries[at - 1];
    if (boundary[1] !== 'END') {
      const end = endOfLines(text, endOf(boundary));
      if (end > endOf(boundary)) spans.push([boundary.index, end]);
      return;
    }
    const open = spans.at(-1);
    const rest = open && open[0] === previous?.index ? text.slice(open[1], boundary.index) : null;
    if (open && rest !== null && rest.length <= MAX_REMAINDER_LENGTH && ONLY_KEY_CHARACTERS.test(rest)) {
      spans.push([open[1], endOf(boundary)]);
      return;
    }
    const start = startOfLines(text, boundary.index, previous ? endOf(previous) : 0);
    if (start < boundary.index) spans.push([start, endOf(boundary)]);
  });
  return spans;
}
