export const SIGNALS = ['frustration', 'failure', 'correction', 'positive', 'directive', 'neutral'] as const;
export type Signal = (typeof SIGNALS)[number];

/** As much of a message as a metrics file or a label keeps. */
export const MESSAGE_LENGTH = 500;

/** Who overruled the classifier, and whether on this very message or on one much like it. */
export const LABELLERS = ['person', 'person_paraphrase', 'model', 'model_paraphrase'] as const;
export type Labeller = (typeof LABELLERS)[number];

export function isPushback(signal: Signal): boolean {
  return signal === 'frustration' || signal === 'failure' || signal === 'correction';
}

export function pushbackProbability(probabilities: Record<Signal, number>): number {
  return probabilities.frustration + probabilities.failure + probabilities.correction;
}

export function bySignal<Value>(valueFor: (signal: Signal, index: number) => Value): Record<Signal, Value> {
  return Object.fromEntries(SIGNALS.map((signal, index) => [signal, valueFor(signal, index)])) as Record<Signal, Value>;
}

/** What the agent did since the person's last message. */
export interface Turn {
  steps: number;
  edited: boolean;
  committed: boolean;
  /** The person interrupted it, or refused a step. */
  stopped: boolean;
}

export interface Message {
  text: string;
  /** It is the first message of its session. */
  first: boolean;
  /** The end of what the agent said last. */
  previousReply: string;
  /** The person's message before this one, where it is known. */
  previousMessage?: string;
  turn?: Turn;
}

export interface Exemplar {
  text: string;
  signal: Signal;
}

export interface Verdict {
  signal: Signal;
  /** The probability of `signal`; under the `reference` profile, the cosine to its centroid. */
  confidence: number;
  probabilities: Record<Signal, number>;
  /** Whether the message starts a task. */
  opens: boolean;
  /** False where the `reference` profile finds no class near enough to count the message at all. */
  counts: boolean;
  /** Set where a label decided `signal` and `confidence`. The probabilities remain the classifier's. */
  labelled_by?: Labeller;
}

export type LabelVerdict = Required<Pick<Verdict, 'signal' | 'confidence' | 'labelled_by'>>;

export interface Classifier {
  classify(messages: Message[]): Promise<Verdict[]>;
}
