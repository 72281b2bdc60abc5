import { head, tail } from '../base/excerpt.ts';
import type { Vector } from '../embedding/embedder.ts';
import { bucketOf, hashText, NGRAM_BUCKETS, wordsOf } from '../embedding/ngrams.ts';
import type { Neighbours } from './exemplar-index.ts';
import { type Message, SIGNALS } from './signal.ts';

/** The fitted model's input: the text's vector, then hashed cues, then exemplar similarities and a constant. */
export interface Features {
  indices: number[];
  values: number[];
}

const CUE_BUCKETS = 1 << 15;
const FIRST_SIMILARITY = NGRAM_BUCKETS + CUE_BUCKETS;
export const FEATURE_COUNT = FIRST_SIMILARITY + SIGNALS.length + 1;

// One penalty applies to all weights, so these sizes set how much each kind of feature may say.
const SHAPE_SIZE = 0.3;
const OPENING_SIZE = 0.2;
const REPLY_SIZE = 0.06;
const SIMILARITY_SIZE = 3;

const OPENING_WORDS = 8;
const REPLY_CHARACTERS = 160;

function shapeCues({ text, first, previousReply }: Message, wordCount: number): string[] {
  const start = head(text, 2000);
  const cues = {
    first,
    multiline: start.includes('\n'),
    question: /[?？]\s*$/.test(tail(text, 10)),
    shouts: /\b[A-Z]{3,} [A-Z]{2,}\b|[!?]{2}/.test(head(text, 300)),
    pastedError: /\berror\b|Error\b|\bFAIL|Traceback|Exception\b|panic:/.test(start) && text.length > 120,
    link: /https?:\/\//.test(start),
    wasAsked: /[?？]/.test(tail(previousReply, 80)),
  };
  const present = Object.entries(cues).filter(([, isPresent]) => isPresent);
  return [`length ${Math.round(Math.log2(1 + wordCount))}`, ...present.map(([name]) => name)];
}

/** `hasContext` is false for an exemplar, whose length and place in a conversation say nothing about real ones. */
export function featuresOf(message: Message, vector: Vector, neighbours: Neighbours, hasContext: boolean): Features {
  const indices = Array.from(vector.indices);
  const values = Array.from(vector.values);
  const add = (index: number, value: number): void => {
    indices.push(index);
    values.push(value);
  };
  const addCues = (kind: string, cues: Iterable<string>, size: number): void => {
    for (const cue of cues) add(NGRAM_BUCKETS + bucketOf(hashText(cue, hashText(kind)), CUE_BUCKETS), size);
  };

  // People give their verdict first and paste their evidence after it.
  const words = wordsOf(head(message.text, 2000));
  addCues('starts', new Set([1, 2, 3].map((count) => words.slice(0, count).join(' '))), OPENING_SIZE);
  addCues('opening', new Set(words.slice(0, OPENING_WORDS)), OPENING_SIZE / 2);
  addCues('shape', hasContext ? shapeCues(message, words.length) : ['exemplar'], SHAPE_SIZE);
  addCues('reply', new Set(wordsOf(tail(message.previousReply, REPLY_CHARACTERS))), REPLY_SIZE);
  for (const [at, signal] of SIGNALS.entries())
    add(FIRST_SIMILARITY + at, SIMILARITY_SIZE * neighbours.similarity[signal]);
  add(FEATURE_COUNT - 1, 1);
  return { indices, values };
}
