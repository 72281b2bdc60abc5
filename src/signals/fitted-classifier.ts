import { clamp, total } from '../base/numbers.ts';
import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import type { ExemplarIndex } from './exemplar-index.ts';
import { featuresOf } from './features.ts';
import { linearScores, probabilitiesOf, type SignalModel, type Tuning } from './model.ts';
import { bySignal, type Classifier, isPushback, type Message, SIGNALS, type Signal, type Verdict } from './signal.ts';

// Between these cosines an exemplar goes from being one neighbour among several to deciding the verdict.
const SOMEWHAT_ALIKE = 0.55;
const NEARLY_THE_SAME = 0.9;
const MOST_TRUST_IN_EXEMPLAR = 0.9;

export function withNearestExemplar(fitted: number[], nearest: Verdict['nearest']): Record<Signal, number> {
  const closeness = clamp(((nearest?.similarity ?? 0) - SOMEWHAT_ALIKE) / (NEARLY_THE_SAME - SOMEWHAT_ALIKE));
  const trust = MOST_TRUST_IN_EXEMPLAR * closeness;
  return bySignal((signal, at) => (1 - trust) * (fitted[at] as number) + (signal === nearest?.signal ? trust : 0));
}

export function pushbackProbability(probabilities: Record<Signal, number>): number {
  return total(SIGNALS.filter(isPushback).map((signal) => probabilities[signal]));
}

/** Pushback is spread over three classes, so it is decided on their sum before the likeliest class is picked. */
function decide(probabilities: Record<Signal, number>, tuning: Tuning): Signal {
  const pushesBack = pushbackProbability(probabilities) >= tuning.pushbackCut;
  if (!pushesBack && probabilities.positive >= tuning.positiveCut) return 'positive';
  const candidates = SIGNALS.filter((signal) => isPushback(signal) === pushesBack);
  return candidates.reduce((best, signal) => (probabilities[signal] > probabilities[best] ? signal : best));
}

export function fittedClassifier(model: SignalModel, embedder: BuiltinEmbedder, exemplars: ExemplarIndex): Classifier {
  const verdictOf = (message: Message): Verdict => {
    const vector = embedder.vectorOf(message.text);
    const neighbours = exemplars.neighboursOf(vector);
    const scores = linearScores(model.weights, model.step, featuresOf(message, vector, neighbours, true));
    const fitted = probabilitiesOf(scores, model.temperature);
    const probabilities = withNearestExemplar(fitted, neighbours.nearest);
    const signal = decide(probabilities, model);
    const opens = message.first || (fitted[SIGNALS.length] as number) >= model.opensCut;
    return {
      signal,
      confidence: probabilities[signal],
      probabilities,
      opens,
      counts: true,
      nearest: neighbours.nearest,
    };
  };
  return { classify: async (messages: Message[]): Promise<Verdict[]> => messages.map(verdictOf) };
}
