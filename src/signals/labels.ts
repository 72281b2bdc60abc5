import { excerpt } from '../base/excerpt.ts';
import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import { wordsOf } from '../embedding/ngrams.ts';
import { VectorIndex } from '../embedding/vector-index.ts';
import { type Classifier, type Exemplar, MESSAGE_LENGTH, type Message, type Taught, type Verdict } from './signal.ts';
import type { WordClass } from './vocabulary.ts';
import { mentionsIn } from './word-classes.ts';

export interface Label extends Exemplar {
  /** The message that was labelled; null for a wording that was taught by itself. */
  message_id: string | null;
  /** The chat model that gave the label; null for a person. */
  model: string | null;
}

/** From this cosine, an earlier message's label is right more often than the classifier is: about nine times in ten. */
const CLOSE_PARAPHRASE = 0.6;
const PARAPHRASE_CONFIDENCE = 0.9;
const MODEL_CONFIDENCE = 0.9;

/** N-grams take "it works" and "it still doesn't work" for neighbours. A paraphrase has the same of these classes. */
const TELLING_CLASSES: WordClass[] = [
  'negation',
  'persistence',
  'repetition',
  'contrast',
  'fault',
  'success',
  'making',
];

function toneOf(text: string): string {
  const classes = new Set(mentionsIn(wordsOf(text)).map(({ wordClass }) => wordClass));
  return TELLING_CLASSES.filter((wordClass) => classes.has(wordClass)).join();
}

/** What "yes", "no", "ok, continue" or "2" meant depended on the question, and says nothing about the next one. */
function isBareAnswer(text: string): boolean {
  const words = wordsOf(text);
  const answers = mentionsIn(words).filter(({ wordClass }) => ['assent', 'negation', 'refusal'].includes(wordClass));
  return words.every(
    (word, at) => (word.length === 1 && word < '\u0080') || answers.some(({ start, end }) => at >= start && at < end),
  );
}

/** Labels, and the rule by which they reach other messages. A person's wins over a model's, and a later over an earlier. */
export class Labels {
  private readonly byMessage: Map<string | null, Label>;
  private readonly general: { label: Label; text: string; tone: string }[];
  private readonly index: VectorIndex | null;
  private readonly embedder: BuiltinEmbedder;

  constructor(labels: Label[], embedder: BuiltinEmbedder) {
    this.embedder = embedder;
    this.byMessage = new Map(labels.map((label) => [label.message_id, label]));
    const general = labels.filter(({ message_id, text }) => message_id === null || !isBareAnswer(text));
    this.general = general.map((label) => {
      const text = excerpt(label.text, MESSAGE_LENGTH);
      return { label, text, tone: toneOf(text) };
    });
    this.index = general.length === 0 ? null : new VectorIndex(this.general.map(({ text }) => embedder.vectorOf(text)));
  }

  get isEmpty(): boolean {
    return this.byMessage.size === 0;
  }

  /** What the labels say of a message, if anything. */
  verdictOn(text: string, messageId?: string): Taught | null {
    const own = messageId === undefined ? undefined : this.byMessage.get(messageId);
    if (own?.model === null) return { signal: own.signal, confidence: 1, labelled_by: 'person' };
    const alike = this.paraphrasesOf(text);
    const persons = alike.find(({ model }) => model === null);
    if (persons) return { signal: persons.signal, confidence: PARAPHRASE_CONFIDENCE, labelled_by: 'person_paraphrase' };
    if (own) return { signal: own.signal, confidence: MODEL_CONFIDENCE, labelled_by: 'model' };
    const confidence = MODEL_CONFIDENCE * PARAPHRASE_CONFIDENCE;
    return alike[0] ? { signal: alike[0].signal, confidence, labelled_by: 'model_paraphrase' } : null;
  }

  /** Closest first. Only an excerpt is compared, since that is all that a label or a stored message keeps. */
  private paraphrasesOf(message: string): Label[] {
    if (this.index === null) return [];
    const text = excerpt(message, MESSAGE_LENGTH);
    const cosines = this.index.cosines(this.embedder.vectorOf(text));
    // Punctuation alone has no n-grams, and can only be matched whole.
    const closeness = (at: number): number => (this.general[at]?.text === text ? 2 : (cosines[at] as number));
    const near = [...cosines.keys()].filter((at) => closeness(at) >= CLOSE_PARAPHRASE);
    const tone = near.length > 0 ? toneOf(text) : '';
    return near
      .sort((a, b) => closeness(b) - closeness(a) || b - a)
      .flatMap((at) => (this.general[at]?.tone === tone ? [this.general[at].label] : []));
  }
}

/** The same classifier, overruled where the labels have a verdict. */
export function overruled(classifier: Classifier, labels: Labels): Classifier {
  return {
    async classify(messages: Message[]): Promise<Verdict[]> {
      return (await classifier.classify(messages)).map((verdict, at) => {
        const taught = labels.verdictOn(messages[at]?.text ?? '');
        return taught ? { ...verdict, ...taught } : verdict;
      });
    },
  };
}
