import { once } from '../base/once.ts';
import { splitNormalisedWords } from '../embedding/ngrams.ts';
import { PHRASES_BY_WORD_CLASS, type WordClass } from './vocabulary.ts';

/** A vocabulary phrase found at word indices `start` to `end` (exclusive). */
export interface PhraseMatch {
  wordClass: WordClass;
  start: number;
  end: number;
}

interface PhraseTree {
  wordClass?: WordClass;
  next?: Map<string, PhraseTree>;
}

const getPhraseTree = once((): PhraseTree => {
  const root: PhraseTree = {};
  for (const [wordClass, phrases] of Object.entries(PHRASES_BY_WORD_CLASS) as [WordClass, string][]) {
    for (const phrase of phrases.split(',')) {
      let node = root;
      for (const word of splitNormalisedWords(phrase)) {
        node.next ??= new Map();
        const child = node.next.get(word) ?? {};
        node.next.set(word, child);
        node = child;
      }
      node.wordClass = wordClass;
    }
  }
  return root;
});

/** Finds the vocabulary's phrases in the words. The longest wins, so "no change" is persistence and not negation. */
export function findVocabularyPhrases(words: string[]): PhraseMatch[] {
  const phrases = getPhraseTree();
  const matches: PhraseMatch[] = [];
  for (let start = 0; start < words.length; ) {
    let longest: PhraseMatch | null = null;
    let node: PhraseTree | undefined = phrases;
    for (let end = start + 1; node && end <= words.length; end++) {
      node = node.next?.get(words[end - 1] as string);
      if (node?.wordClass) longest = { wordClass: node.wordClass, start, end };
    }
    if (longest) matches.push(longest);
    start = longest?.end ?? start + 1;
  }
  return matches;
}
