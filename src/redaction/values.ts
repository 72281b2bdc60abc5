import { endOf, matchAt, type Span } from './spans.ts';

export interface Value {
  /** Without its quotes, and cut at `LONGEST_JUDGED`. */
  text: string;
  start: number;
  /** The quote as it was written, with the backslashes of a string inside a string. Empty if there is none. */
  quote: string;
}

/** A value is judged by its start, so that a text of many names and no spaces is not read to its end for each. */
const MAX_CHECKED_LENGTH = 160;
const OPENING_QUOTE = /(?:[bruL@N]|u8)?("""|'''|\\{0,3}["'`]|[“‘«「])/y;
const CLOSING_QUOTES: Record<string, string> = { '“': '”', '‘': '’', '«': '»', '「': '」' };
/** Punctuation can be part of a password, so `&`, `;` and `,` end a value only in front of another `name=`. */
const BARE_END =
  /[\s"'`”’，。、）]|\\+["'`]|\\[nr](?![a-z\d]{2})|<\/|\]\]>|&&|\|\||[&;,](?=[A-Za-z_][\w.-]{1,30}(?: [A-Za-z]{2,12}){0,2}=)|$/g;
const QUERY_END = /[\s"'`”’&#<>)\\]|$/g;

/** The value that starts at `at`. In the query of a URL, every `&` ends it. */
export function valueAt(text: string, at: number, isInQuery = false): Value {
  const opening = matchAt(OPENING_QUOTE, text, at);
  const start = opening ? endOf(opening) : at;
  const quote = opening?.[1] ?? '';
  const window = text.slice(start, start + MAX_CHECKED_LENGTH);
  const length = quote ? quotedLength(window, 0, quote) : bareLength(window, 0, isInQuery);
  return {
    text: length === MAX_CHECKED_LENGTH ? window : trimPunctuation(window.slice(0, length), quote),
    start,
    quote,
  };
}

/** Where the whole of a value lies. */
export function spanOf(text: string, { text: checked, start, quote }: Value): Span {
  if (checked.length < MAX_CHECKED_LENGTH) return [start, start + checked.length];
  return [start, start + (quote ? quotedLength(text, start, quote) : bareLength(text, start, false))];
}

function bareLength(text: string, start: number, isInQuery: boolean): number {
  return (matchAt(isInQuery ? QUERY_END : BARE_END, text, start)?.index ?? start) - start;
}

function quotedLength(text: string, start: number, quote: string): number {
  const closing = CLOSING_QUOTES[quote] ?? quote;
  let at = start;
  while (at < text.length && text[at] !== '\n' && text[at] !== '\r' && !text.startsWith(closing, at))
    at += text[at] === '\\' && text[at + 1] === closing ? 2 : 1;
  return at - start;
}

/** Leaves out the punctuation of the sentence or the code around a value. */
function trimPunctuation(value: string, quote: string): string {
  if (quote || value.endsWith('...')) return value;
  let end = value.length;
  while (end > 0 && '.,;:)]}?\\'.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}
