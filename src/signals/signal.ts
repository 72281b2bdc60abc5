export const SIGNALS = ['frustration', 'failure', 'correction', 'positive', 'directive', 'neutral'] as const;
export type Signal = (typeof SIGNALS)[number];

export function isPushback(signal: Signal): boolean {
  return signal === 'frustration' || signal === 'failure' || signal === 'correction';
}

export function bySignal<Value>(valueFor: (signal: Signal, index: number) => Value): Record<Signal, Value> {
  return Object.fromEntries(SIGNALS.map((signal, index) => [signal, valueFor(signal, index)])) as Record<Signal, Value>;
}

export interface Message {
  text: string;
  /** It is the first message of its session. */
  first: boolean;
  /** The end of what the agent said last. */
  previousReply: string;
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
  nearest: (Exemplar & { similarity: number }) | null;
}

export interface Classifier {
  classify(messages: Message[]): Promise<Verdict[]>;
}
