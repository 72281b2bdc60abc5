import { stripVTControlCharacters } from 'node:util';
import { truncate } from './excerpt.ts';

/** Control codes and bidirectional overrides can make a terminal show something other than what was written. */
const CONTROL_OR_BIDI_CHAR_REGEX = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

export function withoutEscapeSequences(text: string): string {
  return text.includes('\u001b') || text.includes('\u009b') ? stripVTControlCharacters(text) : text;
}

export function withoutControlCodes(text: string): string {
  return withoutEscapeSequences(text).replace(CONTROL_OR_BIDI_CHAR_REGEX, (character) =>
    /\s/.test(character) ? ' ' : '',
  );
}

export function oneLine(text: string): string {
  // The pattern skips single spaces, because replacing each with itself would take most of the time.
  return withoutControlCodes(text)
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();
}

export function excerpt(text: string, limit: number): string {
  return truncate(oneLine(text), limit);
}
