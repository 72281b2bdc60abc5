import { truncateMiddle } from '../base/excerpt.ts';

export const NGRAM_BUCKET_COUNT = 1 << 18;

const MAX_TEXT_LENGTH = 1800;
const MAX_WORD_LENGTH = 24;
const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;
const SPACE_CHAR_CODE = 0x20;

/** Chinese and Japanese have no spaces, so each character counts as a word. */
const UNICODE_WORD_REGEX =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}?!\p{Extended_Pictographic}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+/gu;
const ASCII_WORD_REGEX = /[?!]|[a-z0-9]+/g;
/** A character that the faster ASCII regex cannot handle. It can handle common dashes, quotes and arrows. */
const NON_ASCII_CHAR_REGEX = /[^\0-\x7f–—‘“”•→]/;

export function splitNormalisedWords(text: string): string[] {
  const plain = text.normalize('NFKC').toLowerCase().replace(/['’]/g, '').replace(/\d+/g, '0');
  return plain.match(NON_ASCII_CHAR_REGEX.test(plain) ? UNICODE_WORD_REGEX : ASCII_WORD_REGEX) ?? [];
}

/** FNV-1a. Only hashes are stored, so the fitted model contains no words from its training text. */
export function hashText(text: string, seed: number = FNV_OFFSET): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), FNV_PRIME);
  return hash;
}

/** FNV's low bits are poorly distributed, so mix in the high bits. */
export function hashToBucket(hash: number, buckets: number): number {
  return (hash ^ (hash >>> 15)) & (buckets - 1);
}

/**
 * Visits the hash of each run of three and four characters in the word, with a space at both ends. These n-grams also
 * match its inflections and typos.
 */
export function forEachCharacterGram(word: string, visit: (hash: number) => void): void {
  const length = Math.min(word.length, MAX_WORD_LENGTH);
  // The hashes of the last one, two and three characters.
  let one = Math.imul(FNV_OFFSET ^ SPACE_CHAR_CODE, FNV_PRIME);
  let two = 0;
  let three = 0;
  for (let at = 0; at <= length; at++) {
    const code = at < length ? word.charCodeAt(at) : SPACE_CHAR_CODE;
    if (at >= 2) visit(Math.imul(three ^ code, FNV_PRIME));
    three = Math.imul(two ^ code, FNV_PRIME);
    if (at >= 1) visit(three);
    two = Math.imul(one ^ code, FNV_PRIME);
    one = Math.imul(FNV_OFFSET ^ code, FNV_PRIME);
  }
}

export function hashWord(word: string): number {
  return hashText(word, 1);
}

/** `previous` is the hash of the preceding word. */
export function hashBigram(previous: number, word: string): number {
  return hashText(word, Math.imul(previous ^ SPACE_CHAR_CODE, FNV_PRIME));
}

/** The buckets of the text's word unigrams, word bigrams and character n-grams, including duplicates. */
export function extractNgramBuckets(text: string): { words: number[]; characters: number[] } {
  const words: number[] = [];
  const characters: number[] = [];
  const addGram = (hash: number): number => characters.push(hashToBucket(hash, NGRAM_BUCKET_COUNT));
  let previous: number | null = null;
  for (const word of splitNormalisedWords(truncateMiddle(text, MAX_TEXT_LENGTH))) {
    const hash = hashWord(word);
    words.push(hashToBucket(hash, NGRAM_BUCKET_COUNT));
    if (previous !== null) words.push(hashToBucket(hashBigram(previous, word), NGRAM_BUCKET_COUNT));
    previous = hash;
    forEachCharacterGram(word, addGram);
  }
  return { words, characters };
}
