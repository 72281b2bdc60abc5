import { type MessageParts, splitTypedAndPasted } from './message-parts.ts';
import { createPhraseFinder, type PhraseMatch } from './phrase-finder.ts';
import { PHRASES_BY_PURPOSE, type Purpose } from './purpose-vocabulary.ts';
import { findVocabularyPhrases, type WordClassMatch } from './word-classes.ts';

/** A message's typed words and the listed phrases among them, found once for all that needs them. */
export interface MessageReading extends MessageParts {
  words: string[];
  /** Positions count from the start of each sentence. */
  classesBySentence: WordClassMatch[][];
  /** Positions here and in `purposes` are indices of `words`. */
  classes: WordClassMatch[];
  purposes: PhraseMatch<Purpose>[];
}

const findPurposePhrases = createPhraseFinder(PHRASES_BY_PURPOSE);

export function readMessage(message: string): MessageReading {
  const { text, sentences, pasted } = splitTypedAndPasted(message);
  const words: string[] = [];
  const classes: WordClassMatch[] = [];
  const classesBySentence = sentences.map((sentence) => {
    const matches = findVocabularyPhrases(sentence);
    for (const { wordClass, start, end } of matches)
      classes.push({ wordClass, start: words.length + start, end: words.length + end });
    for (const word of sentence) words.push(word);
    return matches;
  });
  return { text, sentences, pasted, words, classesBySentence, classes, purposes: findPurposePhrases(words) };
}
