import { firstChars, lastChars } from '../base/excerpt.ts';

/** Overestimates for any tokenizer, by assuming that only runs of lower-case Latin letters share tokens. */
export function tokenCountUpperBound(text: string): number {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  // BERT's tokenizer splits a Hangul syllable into its two or three letters.
  return count(/[a-z]{1,3}|\S/gu) + 2 * count(/\p{sc=Hangul}/gu);
}

/**
 * Cuts out the middle of a text to fit `tokens` and `maxLength` UTF-16 units. Removes lone surrogates, which servers
 * reject.
 */
export function truncateToTokens(text: string, tokens: number, maxLength: number): string {
  const cutTo = (length: number): string =>
    text.length <= length
      ? text
      : `${firstChars(text, Math.ceil(length / 2))} ${lastChars(text, Math.floor(length / 2))}`;
  let cut = cutTo(maxLength);
  while (tokenCountUpperBound(cut) > tokens) cut = cutTo(Math.floor(0.9 * cut.length) - 1);
  return cut.replace(/\p{Cs}/gu, '').trim();
}
