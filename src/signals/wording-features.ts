import { tail } from '../base/excerpt.ts';
import { eachCharacterGram, hashAfter, hashWord } from '../embedding/ngrams.ts';
import type { AddCue, FeatureSet } from './feature-set.ts';
import type { OwnWords } from './own-words.ts';
import type { WordClass } from './vocabulary.ts';
import { type Mention, mentionsIn } from './word-classes.ts';

/** People give their verdict first. A sentence this many words into the message has half the weight. */
const HALF_WEIGHT_AFTER = 30;
const LEAST_WEIGHT = 0.35;
const OPENING_WORDS = 6;
/** Two phrases bear on each other with at most this many words between them. */
const REACH = 3;
const PAIR_WEIGHT = 0.4;

/** "not working", "would be great" and "no errors" mean something else than their last word. */
const TURNS_MEANING: WordClass[] = ['negation', 'condition'];
const CAN_BE_TURNED: WordClass[] = ['praise', 'approval', 'success', 'fault'];

interface Sentence {
  words: string[];
  weight: number;
  /** How many words come before it. */
  before: number;
}

function weighted({ sentences }: OwnWords): Sentence[] {
  let count = 0;
  return sentences.map((words) => {
    const before = count;
    count += words.length;
    return { words, before, weight: Math.max(LEAST_WEIGHT, HALF_WEIGHT_AFTER / (HALF_WEIGHT_AFTER + before)) };
  });
}

function addNgrams(words: string[], weight: number, add: AddCue): void {
  let previous = 0;
  for (const word of words) {
    add(hashAfter(previous, word), weight);
    previous = hashWord(word);
    add(previous, weight);
  }
  add(hashAfter(previous, ''), weight);
}

function senseOf(mention: Mention, before: Mention | undefined): string {
  const isTurned =
    before !== undefined &&
    mention.start - before.end < REACH &&
    TURNS_MEANING.includes(before.wordClass) &&
    CAN_BE_TURNED.includes(mention.wordClass);
  return isTurned ? `${before.wordClass} of ${mention.wordClass}` : mention.wordClass;
}

function addWordClasses(sentences: Sentence[], add: AddCue): void {
  const senses = new Set<string>();
  for (const { words, weight, before } of sentences) {
    const mentions = mentionsIn(words);
    for (const [at, mention] of mentions.entries()) {
      const sense = senseOf(mention, mentions[at - 1]);
      senses.add(sense);
      add(sense, weight);
      if (mention.start === 0) add(`${sense} starts a sentence`, weight);
      if (before + mention.start < REACH) add(`${sense} starts the message`);
      if (words.at(-1) === '?') add(`${sense} in a question`, weight);
      for (const next of mentions.slice(at + 1, at + 1 + REACH)) {
        if (next.start - mention.end <= REACH) add(`${sense} then ${next.wordClass}`, weight);
      }
    }
  }
  const sorted = [...senses].sort().map(hashWord);
  for (const [at, sense] of sorted.entries()) {
    for (const other of sorted.slice(at + 1)) add(Math.imul(sense, 31) + other, PAIR_WEIGHT);
  }
}

/** What the person's own words say. */
export function addWording(features: FeatureSet, own: OwnWords): void {
  const sentences = weighted(own);
  features.addDamped('words', 0.8, 1, (add) => {
    for (const { words, weight } of sentences) addNgrams(words, weight, add);
  });
  features.addDamped('characters', 0.5, 1, (add) => {
    for (const { words, weight } of sentences) {
      const addGram = (hash: number): void => add(hash, weight);
      for (const word of words) eachCharacterGram(word, addGram);
    }
  });
  features.addDamped('classes', 0.5, 0.5, (add) => addWordClasses(sentences, add));
  features.add('opening', 0.15, (add) => {
    const words = ([] as string[]).concat(...own.sentences.slice(0, OPENING_WORDS)).slice(0, OPENING_WORDS);
    for (const word of words) add(word);
    for (const count of [1, 2, 3]) add(`^${words.slice(0, count).join(' ')}`);
  });
}

/** How the message looks. */
export function addShape(features: FeatureSet, text: string, own: OwnWords): void {
  const wordCount = own.sentences.reduce((count, words) => count + words.length, 0);
  features.addMeasures('shape', 0.15, {
    [`length ${Math.round(Math.log2(1 + wordCount))}`]: true,
    length: Math.log1p(wordCount) / 2 - 1,
    multiline: own.text.includes('\n'),
    endsInQuestion: /[?？]\s*$/.test(tail(text, 10)),
    question: /[?？]/.test(own.text),
    shouts: /\b[A-Z]{3,} [A-Z]{2,}\b|[!?！？]{2}/.test(own.text),
    stresses: /\b(?:NOT?|STILL|ALL|ONLY|DO|STOP|NEVER|WHY|AGAIN|SAME)\b/.test(own.text),
    trailsOff: /\.\.\.|…/.test(own.text),
    list: /^(?:-|\d[.)]) /m.test(own.text),
    paste: own.pasted !== '',
    onlyPaste: own.pasted !== '' && wordCount < 4,
    pastedError: /error|fail|traceback|exception|panic|fatal/i.test(own.pasted),
  });
}
