import { createPhraseFinder, type PhraseMatch } from './phrase-finder.ts';
import { PHRASES_BY_WORD_CLASS, type WordClass } from './vocabulary.ts';

export type WordClassMatch = PhraseMatch<WordClass>;

/** Finds the vocabulary's phrases in the words. The longest wins, so "no change" is persistence and not negation. */
export const findVocabularyPhrases: (words: string[]) => WordClassMatch[] = createPhraseFinder(PHRASES_BY_WORD_CLASS);
