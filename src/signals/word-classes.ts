import { once } from '../base/once.ts';
import { wordsOf } from '../embedding/ngrams.ts';
import { VOCABULARY, type WordClass } from './vocabulary.ts';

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

const phraseTree = once((): PhraseTree => {
  const root: PhraseTree = {};
  for (const [wordClass, phrases] of Object.entries(VOCABULARY) as [WordClass, string][]) {
    for (const phrase of phrases.split(',')) {
      let node = root;
      for (const word of wordsOf(phrase)) {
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

/** The longest phrase wins, so "no change" is persistence and not negation. */
export function findPhrases(words: string[]): PhraseMatch[] {
  const phrases = phraseTree();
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
