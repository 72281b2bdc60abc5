import { excerpt } from '../base/excerpt.ts';
import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import { wordsOf } from '../embedding/ngrams.ts';
import { VectorIndex } from '../embedding/vector-index.ts';
import {
  type Classifier,
  type Exemplar,
  type LabelVerdict,
  MESSAGE_LENGTH,
  type Message,
  type SignalVerdict,
} from './signal.ts';
import type { WordClass } from './vocabulary.ts';
import { findPhrases } from './word-classes.ts';

export interface Label extends Exemplar {
  /** The labelled message, or null if the label was given for a text rather than a message. */
  message_id: string | null;
  /** The chat model that gave the label, or null for a human label. */
  model: string | null;
}

/** At or above this cosine, a similar message's label is right about 9 times in 10, which beats the classifier. */
const PARAPHRASE_THRESHOLD = 0.6;
const PARAPHRASE_CONFIDENCE = 0.9;
const MODEL_CONFIDENCE = 0.9;

/**
 * By n-grams alone, "it works" is close to "it still doesn't work", so a paraphrase must also match on these word
 * classes.
 */
const TONE_CLASSES: WordClass[] = ['negation', 'persistence', 'repetition', 'contrast', 'fault', 'success', 'making'];

function toneOf(text: string): string {
  const classes = new Set(findPhrases(wordsOf(text)).map(({ wordClass }) => wordClass));
  return TONE_CLASSES.filter((wordClass) => classes.has(wordClass)).join();
}

/** The meaning of "yes", "no", "ok, continue" or "2" depends on the question, so their labels are not reused. */
function isBareAnswer(text: string): boolean {
  const words = wordsOf(text);
  const answers = findPhrases(words).filter(({ wordClass }) => ['assent', 'negation', 'refusal'].includes(wordClass));
  return words.every(
    (word, at) => (word.length === 1 && word < '\u0080') || answers.some(({ start, end }) => at >= start && at < end),
  );
}

/**
 * Applies labels to messages and their paraphrases. A human label overrides a model's, and a later label overrides an
 * earlier one.
 */
export class Labels {
  private readonly byMessage: Map<string | null, Label>;
  private readonly reusable: { label: Label; text: string; tone: string }[];
  private readonly index: VectorIndex | null;
  private readonly embedder: BuiltinEmbedder;

  constructor(labels: Label[], embedder: BuiltinEmbedder) {
    this.embedder = embedder;
    this.byMessage = new Map(labels.map((label) => [label.message_id, label]));
    const reusable = labels.filter(({ message_id, text }) => message_id === null || !isBareAnswer(text));
    this.reusable = reusable.map((label) => {
      const text = excerpt(label.text, MESSAGE_LENGTH);
      return { label, text, tone: toneOf(text) };
    });
    this.index =
      reusable.length === 0 ? null : new VectorIndex(this.reusable.map(({ text }) => embedder.vectorOf(text)));
  }

  get isEmpty(): boolean {
    return this.byMessage.size === 0;
  }

  verdictFor(text: string, messageId?: string): LabelVerdict | null {
    const exact = messageId === undefined ? undefined : this.byMessage.get(messageId);
    if (exact?.model === null) return { signal: exact.signal, confidence: 1, labelled_by: 'person' };
    const paraphrases = this.paraphrasesOf(text);
    const humanLabel = paraphrases.find(({ model }) => model === null);
    if (humanLabel)
      return { signal: humanLabel.signal, confidence: PARAPHRASE_CONFIDENCE, labelled_by: 'person_paraphrase' };
    if (exact) return { signal: exact.signal, confidence: MODEL_CONFIDENCE, labelled_by: 'model' };
    const confidence = MODEL_CONFIDENCE * PARAPHRASE_CONFIDENCE;
    return paraphrases[0] ? { signal: paraphrases[0].signal, confidence, labelled_by: 'model_paraphrase' } : null;
  }

  /** Closest first. Compares only an excerpt, because labels and stored messages keep no more than that. */
  private paraphrasesOf(message: string): Label[] {
    if (this.index === null) return [];
    const text = excerpt(message, MESSAGE_LENGTH);
    const cosines = this.index.cosines(this.embedder.vectorOf(text));
    // Text that is only punctuation has no n-grams, so also check for an exact match.
    const similarity = (at: number): number => (this.reusable[at]?.text === text ? 2 : (cosines[at] as number));
    const near = [...cosines.keys()].filter((at) => similarity(at) >= PARAPHRASE_THRESHOLD);
    const tone = near.length > 0 ? toneOf(text) : '';
    return near
      .sort((a, b) => similarity(b) - similarity(a) || b - a)
      .flatMap((at) => (this.reusable[at]?.tone === tone ? [this.reusable[at].label] : []));
  }
}

export function withLabelOverrides(classifier: Classifier, labels: Labels): Classifier {
  return {
    async classify(messages: Message[]): Promise<SignalVerdict[]> {
      return (await classifier.classify(messages)).map((verdict, at) => {
        const override = labels.verdictFor(messages[at]?.text ?? '');
        return override ? { ...verdict, ...override } : verdict;
      });
    },
  };
}
