import { head, tail } from '../base/excerpt.ts';

/** Errs on the high side, for any tokenizer: only runs of lower-case Latin letters are sure to share tokens. */
export function maxTokenCount(text: string): number {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  // BERT's tokenizer takes a Hangul syllable apart into its two or three letters.
  return count(/[a-z]{1,3}|\S/gu) + 2 * count(/\p{sc=Hangul}/gu);
}

/** Both ends of a text, within a number of tokens and of UTF-16 units. A server refuses half of a surrogate pair. */
export function truncateToTokens(text: string, tokens: number, maxLength: number): string {
  const cutTo = (length: number): string =>
    text.length <= length ? text : `${head(text, Math.ceil(length / 2))} ${tail(text, Math.floor(length / 2))}`;
  let cut = cutTo(maxLength);
  while (maxTokenCount(cut) > tokens) cut = cutTo(Math.floor(0.9 * cut.length) - 1);
  return cut.replace(/\p{Cs}/gu, '').trim();
}
