import { argMax } from '../base/numbers.ts';
import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import type { ExemplarIndex } from './exemplar-index.ts';
import { featuresOf } from './features.ts';
import { type SignalModel, scoresOf, type Tuning } from './model.ts';
import { opensProbability, softmax } from './regression.ts';
import {
  bySignal,
  type Classifier,
  type Message,
  pushbackProbability,
  SIGNALS,
  type Signal,
  type Verdict,
} from './signal.ts';

/** For each text, how much likelier another model finds it under each signal, as logarithms. */
export type SecondOpinion = (texts: string[]) => Promise<number[][]>;

const SECOND_OPINION_WEIGHT = 0.5;
/** The two have read the same words, so their sum alone would be too sure. */
const JOINT_TEMPERATURE = 1.25;

/** Pushback is spread over three classes, so it is decided on their sum before one of them is picked. */
function decide(probabilities: Record<Signal, number>, tuning: Tuning): Signal {
  const likeliest = (...signals: Signal[]): Signal => argMax(signals, (signal) => probabilities[signal]);
  if (pushbackProbability(probabilities) >= tuning.pushbackCut) {
    if (probabilities.frustration >= tuning.frustrationCut) return 'frustration';
    return likeliest('failure', 'correction', 'frustration');
  }
  return probabilities.positive >= tuning.positiveCut ? 'positive' : likeliest('directive', 'neutral', 'positive');
}

function probabilitiesOf(scores: number[], temperature: number, opinion: number[] | undefined): number[] {
  if (!opinion) return softmax(scores, temperature);
  const joint = SIGNALS.map(
    (_, at) => (scores[at] as number) / temperature + SECOND_OPINION_WEIGHT * (opinion[at] as number),
  );
  return softmax(joint, JOINT_TEMPERATURE);
}

export function fittedClassifier(
  model: SignalModel,
  embedder: BuiltinEmbedder,
  exemplars: ExemplarIndex,
  secondOpinion?: SecondOpinion,
): Classifier {
  const verdictOf = (message: Message, opinion: number[] | undefined): Verdict => {
    const neighbours = exemplars.neighboursOf(embedder.vectorOf(message.text));
    const scores = scoresOf(model, featuresOf(message, neighbours, embedder));
    const inOrder = probabilitiesOf(scores, model.temperature, opinion);
    const probabilities = bySignal((_, at) => inOrder[at] as number);
    const signal = decide(probabilities, model);
    const opens = message.first || opensProbability(scores) >= model.opensCut;
    const { nearest } = neighbours;
    return { signal, confidence: probabilities[signal], probabilities, opens, counts: true, nearest };
  };
  return {
    async classify(messages: Message[]): Promise<Verdict[]> {
      const opinions = messages.length > 0 ? await secondOpinion?.(messages.map(({ text }) => text)) : [];
      return messages.map((message, at) => verdictOf(message, opinions?.[at]));
    },
  };
}
