import { firstChars, lastChars } from '../base/excerpt.ts';
import { forEachCharacterGram, hashBigram, hashWord, splitNormalisedWords } from '../embedding/ngrams.ts';
import type { AddFeature, FeatureSet } from './feature-set.ts';
import { looksLikePastedLine } from './message-parts.ts';
import type { MessageReading } from './message-reading.ts';
import type { WordClass } from './vocabulary.ts';
import type { WordClassMatch } from './word-classes.ts';

/**
 * Users tend to give their verdict first. A sentence that starts this many words into the message gets half the weight.
 */
const HALF_WEIGHT_AFTER_WORDS = 30;
const MIN_SENTENCE_WEIGHT = 0.35;
const OPENING_WORD_COUNT = 6;
/** Two phrases are treated as related if at most this many words separate them. */
const MAX_PHRASE_GAP_WORDS = 3;
const WORD_CLASS_PAIR_WEIGHT = 0.4;
const MAX_PASTED_CHARS = 200;
const MAX_COUNTED_COMPLAINT_CLASSES = 3;

/** Any one of these is also common in requests, so the model is given how many of them a message has. */
const COMPLAINT_CLASSES: WordClass[] = [
  'negation',
  'refusal',
  'persistence',
  'reminder',
  'blame',
  'exasperation',
  'fault',
  'disapproval',
  'undoing',
  'hesitation',
  'why',
  'contrast',
];

/** These classes change the meaning of the next phrase, as in "not working", "would be great" and "no errors". */
const MODIFIER_CLASSES: WordClass[] = ['negation', 'condition'];
const MODIFIABLE_CLASSES: WordClass[] = ['praise', 'approval', 'success', 'fault'];

interface WeightedSentence {
  words: string[];
  matches: WordClassMatch[];
  weight: number;
  /** The number of words before the sentence. */
  before: number;
}

function weightSentences({ sentences, classesBySentence }: MessageReading): WeightedSentence[] {
  let count = 0;
  return sentences.map((words, at) => {
    const before = count;
    count += words.length;
    return {
      words,
      matches: classesBySentence[at] as WordClassMatch[],
      before,
      weight: Math.max(MIN_SENTENCE_WEIGHT, HALF_WEIGHT_AFTER_WORDS / (HALF_WEIGHT_AFTER_WORDS + before)),
    };
  });
}

function addNgrams(words: string[], weight: number, add: AddFeature): void {
  let previous = 0;
  for (const word of words) {
    add(hashBigram(previous, word), weight);
    previous = hashWord(word);
    add(previous, weight);
  }
  add(hashBigram(previous, ''), weight);
}

function wordClassWithModifier(match: WordClassMatch, before: WordClassMatch | undefined): string {
  const isModified =
    before !== undefined &&
    match.start - before.end < MAX_PHRASE_GAP_WORDS &&
    MODIFIER_CLASSES.includes(before.wordClass) &&
    MODIFIABLE_CLASSES.includes(match.wordClass);
  return isModified ? `${before.wordClass} of ${match.wordClass}` : match.wordClass;
}

function addWordClassFeatures(sentences: WeightedSentence[], add: AddFeature): void {
  const senses = new Set<number>();
  for (const { words, matches, weight, before } of sentences) {
    for (const [at, match] of matches.entries()) {
      const sense = hashWord(wordClassWithModifier(match, matches[at - 1]));
      senses.add(sense);
      add(sense, weight);
      if (match.start === 0) add(hashBigram(sense, 'sentence'), weight);
      if (before + match.start < MAX_PHRASE_GAP_WORDS) add(hashBigram(sense, 'message'));
      if (words.at(-1) === '?') add(hashBigram(sense, '?'), weight);
      for (const next of matches.slice(at + 1, at + 1 + MAX_PHRASE_GAP_WORDS)) {
        if (next.start - match.end <= MAX_PHRASE_GAP_WORDS) add(hashBigram(sense, next.wordClass), weight);
      }
    }
  }
  const sorted = [...senses].sort((a, b) => a - b);
  for (const [at, sense] of sorted.entries()) {
    for (const other of sorted.slice(at + 1)) add(Math.imul(sense, 31) + other, WORD_CLASS_PAIR_WEIGHT);
  }
}

export function addWordingFeatures(features: FeatureSet, parts: MessageReading): void {
  const sentences = weightSentences(parts);
  features.addDampedGroup('words', 0.8, 1, (add) => {
    for (const { words, weight } of sentences) addNgrams(words, weight, add);
  });
  features.addDampedGroup('characters', 0.5, 1, (add) => {
    for (const { words, weight } of sentences) {
      const addGram = (hash: number): void => add(hash, weight);
      for (const word of words) forEachCharacterGram(word, addGram);
    }
  });
  features.addDampedGroup('classes', 0.4, 0.5, (add) => addWordClassFeatures(sentences, add));
  const complaints = COMPLAINT_CLASSES.filter((wanted) => parts.classes.some(({ wordClass }) => wordClass === wanted));
  features.addValues('complaints', 0.3, {
    count: Math.sqrt(Math.min(MAX_COUNTED_COMPLAINT_CLASSES, complaints.length)),
  });
  features.addDampedGroup('pasted words', 0.5, 1, (add) => {
    for (const word of splitNormalisedWords(firstChars(parts.pasted, MAX_PASTED_CHARS))) add(word);
  });
  features.addGroup('opening', 0.15, (add) => {
    const words = parts.words.slice(0, OPENING_WORD_COUNT);
    for (const word of words) add(word);
    for (const count of [1, 2, 3]) add(`^${words.slice(0, count).join(' ')}`);
  });
}

/** A pasted mail or ticket can also speak of an error, but programs seldom say "I" or "my". */
function isErrorOutput(line: string): boolean {
  return (
    /error|fail|traceback|exception|panic|fatal/i.test(line) &&
    (looksLikePastedLine(line) || !/(?:^|\s)(?:I|[Mm]y|[Oo]ur|[Ww]e)[\s'’]/.test(line))
  );
}

/** Features of the message's length, punctuation and layout. */
export function addShapeFeatures(features: FeatureSet, text: string, parts: MessageReading): void {
  const wordCount = parts.words.length;
  features.addValues('shape', 0.15, {
    [`length ${Math.round(Math.log2(1 + wordCount))}`]: true,
    length: Math.log1p(wordCount) / 2 - 1,
    multiline: parts.text.includes('\n'),
    endsInQuestion: /[?？]\s*$/.test(lastChars(text, 10)),
    question: /[?？]/.test(parts.text),
    shouts: /\b[A-Z]{3,} [A-Z]{2,}\b|[!?！？]{2}/.test(parts.text),
    stresses: /\b(?:NOT?|STILL|ALL|ONLY|DO|STOP|NEVER|WHY|AGAIN|SAME)\b/.test(parts.text),
    trailsOff: /\.\.\.|…/.test(parts.text),
    list: /^(?:-|\d[.)]) /m.test(parts.text),
    paste: parts.pasted !== '',
    onlyPaste: parts.pasted !== '' && wordCount < 4,
    pastedError: parts.pasted.split('\n').some(isErrorOutput),
  });
}
