import { matchAt, matchEnd } from '../base/matches.ts';
import type { Span } from './spans.ts';

export interface CandidateValue {
  /** Without its quotes, and truncated to `MAX_CHECKED_LENGTH`. */
  text: string;
  start: number;
  /** The quote as written, including the backslashes of a nested string. Empty if the value is not quoted. */
  quote: string;
}

/** Only the start of a value is checked. Otherwise a text with many names and no spaces would take quadratic time. */
const MAX_CHECKED_LENGTH = 160;
const OPENING_QUOTE_REGEX = /(?:[bruL@N]|u8)?("""|'''|\\{0,3}["'`]|[“‘«「])/y;
const CLOSING_QUOTES: Record<string, string> = { '“': '”', '‘': '’', '«': '»', '「': '」' };
/** Punctuation can be part of a password, so `&`, `;` and `,` end a value only in front of another `name=`. */
const UNQUOTED_VALUE_END_REGEX =
  /[\s"'`”’，。、）]|\\+["'`]|\\[nr](?![a-z\d]{2})|<\/|\]\]>|&&|\|\||[&;,](?=[A-Za-z_][\w.-]{1,30}(?: [A-Za-z]{2,12}){0,2}=)|$/g;
const QUERY_VALUE_END_REGEX = /[\s"'`”’&#<>)\\]|$/g;

/** Reads the value that starts at `at`. In a URL's query string, any `&` ends it. */
export function readValueAt(text: string, at: number, isInQuery = false): CandidateValue {
  const opening = matchAt(OPENING_QUOTE_REGEX, text, at);
  const start = opening ? matchEnd(opening) : at;
  const quote = opening?.[1] ?? '';
  const window = text.slice(start, start + MAX_CHECKED_LENGTH);
  const length = quote ? quotedValueLength(window, 0, quote) : unquotedValueLength(window, 0, isInQuery);
  return {
    text: length === MAX_CHECKED_LENGTH ? window : trimTrailingPunctuation(window.slice(0, length), quote),
    start,
    quote,
  };
}

/** The span of the whole value, including any part beyond `MAX_CHECKED_LENGTH`. */
export function fullValueSpan(text: string, { text: checked, start, quote }: CandidateValue): Span {
  if (checked.length < MAX_CHECKED_LENGTH) return [start, start + checked.length];
  return [start, start + (quote ? quotedValueLength(text, start, quote) : unquotedValueLength(text, start, false))];
}

function unquotedValueLength(text: string, start: number, isInQuery: boolean): number {
  return (matchAt(isInQuery ? QUERY_VALUE_END_REGEX : UNQUOTED_VALUE_END_REGEX, text, start)?.index ?? start) - start;
}

function quotedValueLength(text: string, start: number, quote: string): number {
  const closing = CLOSING_QUOTES[quote] ?? quote;
  let at = start;
  while (at < text.length && text[at] !== '\n' && text[at] !== '\r' && !text.startsWith(closing, at))
    at += text[at] === '\\' && text[at + 1] === closing ? 2 : 1;
  return at - start;
}

/** Removes trailing punctuation that belongs to the surrounding sentence or code. */
function trimTrailingPunctuation(value: string, quote: string): string {
  if (quote || value.endsWith('...')) return value;
  let end = value.length;
  while (end > 0 && '.,;:)]}?\\'.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}
