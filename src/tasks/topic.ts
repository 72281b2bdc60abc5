import { firstChars, lastChars, truncateMiddle } from '../base/excerpt.ts';
import { lastPathSegment } from '../base/path.ts';
import { splitNormalisedWords } from '../embedding/ngrams.ts';
import type { Turn } from './task.ts';

export type WordRarity = (word: string) => number;

/** Word stems, each weighted by how much it says about the subject. */
export type Terms = Map<string, number>;

/** What a turn is about. */
export interface TurnTopic {
  message: Terms;
  reply: Terms;
  /** The terms of the message and the reply together. */
  words: Terms;
  steps: Terms;
  changedFiles: Set<string>;
  /** The names of the files that the turn read or changed. */
  usedFiles: Set<string>;
}

const MAX_MESSAGE_LENGTH = 800;
const MAX_REPLY_LENGTH = 2000;
const MAX_STEP_LENGTH = 100;
const MAX_STEPS = 30;
const MIN_WORD_LENGTH = 3;
const STEM_LENGTH = 6;
/** A word that is more common than this says nothing about the subject. */
const MIN_RARITY = 2.5;
/** About the weight of one rare word. It keeps a match on a single word from counting as the same subject. */
const SMOOTHING = 6;

function extractTerms(text: string, rarityOf: WordRarity): Terms {
  const terms: Terms = new Map();
  for (const word of splitNormalisedWords(text.replace(/([a-z])([A-Z])/g, '$1 $2'))) {
    // Chinese and Japanese words are single characters here.
    if (word.length < MIN_WORD_LENGTH && word < '\u3040') continue;
    const stem = word.slice(0, STEM_LENGTH);
    const weight = terms.has(stem) ? 0 : rarityOf(word) - MIN_RARITY;
    if (weight > 0) terms.set(stem, weight);
  }
  return terms;
}

export function findTurnTopic({ intent, responses, steps }: Turn, rarityOf: WordRarity): TurnTopic {
  const replyText = responses.findLast(({ thread, text }) => thread === null && text !== '')?.text ?? '';
  const stepTexts = steps
    .slice(0, MAX_STEPS)
    .map(({ toolKind, description }) =>
      (toolKind === 'read' || toolKind === 'edit' ? lastChars : firstChars)(description, MAX_STEP_LENGTH),
    );
  const changed = steps.flatMap(({ changes }) => changes.map(({ path }) => lastPathSegment(path)));
  const read = steps.flatMap(({ toolKind, paths }) => (toolKind === 'read' ? paths.map(lastPathSegment) : []));
  const message = extractTerms(firstChars(intent?.text ?? '', MAX_MESSAGE_LENGTH), rarityOf);
  const reply = extractTerms(truncateMiddle(replyText, MAX_REPLY_LENGTH), rarityOf);
  return {
    message,
    reply,
    words: new Map([...message, ...reply]),
    steps: extractTerms(stepTexts.join('\n'), rarityOf),
    changedFiles: new Set(changed),
    usedFiles: new Set([...changed, ...read]),
  };
}

export function totalWeight(terms: Terms, isCounted: (stem: string) => boolean = () => true): number {
  let sum = 0;
  for (const [stem, weight] of terms) if (isCounted(stem)) sum += weight;
  return sum;
}

export function isInAny(collections: (Terms | Set<string>)[]): (item: string) => boolean {
  return (item) => collections.some((each) => each.has(item));
}

/** The share of the terms, by weight, that are also in any of the others. */
export function overlapShare(terms: Terms, others: Terms[]): number {
  return totalWeight(terms, isInAny(others)) / (SMOOTHING + totalWeight(terms));
}
