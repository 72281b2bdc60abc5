import { foldText, splitSearchWords, unfoldPosition, WORD_CHARACTERS } from './words.ts';

export const MAX_QUERY_LENGTH = 1000;
/** A shorter word is the start of too many others. */
const MIN_PREFIX_LENGTH = 3;
const TERM_REGEX = /["“”]([^"“”]+)["“”]\*?|\S+/g;

/** Words that must follow each other. */
export interface SearchTerm {
  words: string[];
  /** The last word may go on. */
  isPrefix: boolean;
  regex: RegExp;
}

export interface SearchQuery {
  /** A text matches if it has them all. */
  terms: SearchTerm[];
  /** All the words, whole and in a row, which ranks higher. Null if the terms ask for just that. */
  phrase: SearchTerm | null;
}

export type TextRange = [start: number, end: number];

function createTerm(words: string[], isPrefix: boolean): SearchTerm {
  const [letter, other] = [`[${WORD_CHARACTERS}]`, `[^${WORD_CHARACTERS}]`];
  const source = `(?<!${letter})${words.join(`${other}+`)}${isPrefix ? `${letter}*` : `(?!${letter})`}`;
  return { words, isPrefix, regex: new RegExp(source, 'g') };
}

/**
 * Any text is a valid query. Quotes make a phrase, and so does punctuation inside a word, as in `src/cart.ts`. Outside
 * quotes, a word also finds those that start with it.
 */
export function parseQuery(text: string): SearchQuery {
  const terms = Array.from(text.matchAll(TERM_REGEX)).flatMap(([whole, quoted]) => {
    const words = splitSearchWords(whole);
    const last = words.at(-1);
    if (!last) return [];
    return createTerm(words, whole.endsWith('*') || (quoted === undefined && last.length >= MIN_PREFIX_LENGTH));
  });
  const words = terms.flatMap((term) => term.words);
  return { terms, phrase: terms.length > 1 || terms[0]?.isPrefix ? createTerm(words, false) : null };
}

/** `folded` comes from `foldText`. */
export function hasTerm(folded: string, { regex }: SearchTerm): boolean {
  return folded.search(regex) >= 0;
}

/** Where the query's terms are in a text, in order and without overlaps. */
export function findTermRanges(text: string, { terms }: SearchQuery): TextRange[] {
  const folded = foldText(text);
  const found = terms
    .flatMap(({ regex }) => Array.from(folded.matchAll(regex), ({ 0: match, index }) => [index, index + match.length]))
    .sort(([a = 0], [b = 0]) => a - b)
    .map((range) => range.map((position) => unfoldPosition(text, position)) as TextRange);
  const merged: TextRange[] = [];
  for (const range of found) {
    const last = merged.at(-1);
    if (last && range[0] <= last[1]) last[1] = Math.max(last[1], range[1]);
    else merged.push(range);
  }
  return merged;
}
