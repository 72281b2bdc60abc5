import { once } from '../base/once.ts';
import { splitNormalisedWords } from '../embedding/ngrams.ts';

/** A listed phrase found at word indices `start` to `end` (exclusive). */
export interface PhraseMatch<Class extends string> {
  wordClass: Class;
  start: number;
  end: number;
}

interface PhraseTree<Class extends string> {
  wordClass?: Class;
  next?: Map<string, PhraseTree<Class>>;
}

function buildPhraseTree<Class extends string>(phrasesByClass: Record<Class, string>): PhraseTree<Class> {
  const root: PhraseTree<Class> = {};
  for (const [wordClass, phrases] of Object.entries(phrasesByClass) as [Class, string][]) {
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
}

/** Each class has a comma-separated list of phrases. Where several start at the same word, the longest wins. */
export function createPhraseFinder<Class extends string>(
  phrasesByClass: Record<Class, string>,
): (words: string[]) => PhraseMatch<Class>[] {
  const getTree = once(() => buildPhraseTree(phrasesByClass));
  return (words) => {
    const tree = getTree();
    const matches: PhraseMatch<Class>[] = [];
    for (let start = 0; start < words.length; ) {
      let longest: PhraseMatch<Class> | null = null;
      let node: PhraseTree<Class> | undefined = tree;
      for (let end = start + 1; node && end <= words.length; end++) {
        node = node.next?.get(words[end - 1] as string);
        if (node?.wordClass) longest = { wordClass: node.wordClass, start, end };
      }
      if (longest) matches.push(longest);
      start = longest?.end ?? start + 1;
    }
    return matches;
  };
}
