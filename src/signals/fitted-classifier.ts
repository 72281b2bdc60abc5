import { stripVTControlCharacters } from 'node:util';
import { argMax } from '../base/numbers.ts';
import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import type { Features } from './feature-set.ts';
import { featuresOf } from './features.ts';
import { modelScores, type SignalModel, type Tuning } from './model.ts';
import { opensProbability, softmax } from './regression.ts';
import {
  bySignal,
  type Classifier,
  type Message,
  pushbackProbability,
  SIGNALS,
  type Signal,
  type SignalVerdict,
} from './signal.ts';

/** For each text, a second model's log-likelihood ratio for each signal. */
export type SecondOpinion = (texts: string[]) => Promise<number[][]>;

/**
 * The second model is trained only on the exemplars. A higher weight loses accuracy on praise and gains none on
 * pushback.
 */
const SECOND_OPINION_WEIGHT = 0.35;
/** Both models read the same words, so the plain sum of their scores would be overconfident. */
const JOINT_TEMPERATURE = 1.15;
/** Each batch goes through one stage at a time, so that the stage's tables stay in the CPU cache. */
const BATCH_SIZE = 200;

/** Pushback is spread over three classes, so test their summed probability before picking one. */
function pickSignal(probabilities: Record<Signal, number>, tuning: Tuning): Signal {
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
  secondOpinion?: SecondOpinion,
): Classifier {
  const verdictOf = (message: Message, scores: number[], opinion: number[] | undefined): SignalVerdict => {
    const inOrder = probabilitiesOf(scores, model.temperature, opinion);
    const probabilities = bySignal((_, at) => inOrder[at] as number);
    const signal = pickSignal(probabilities, model);
    const opens = message.first || opensProbability(scores) >= model.opensCut;
    return { signal, confidence: probabilities[signal], probabilities, opens, counts: true };
  };
  const verdictsOf = (batch: Message[], opinions: number[][] | undefined): SignalVerdict[] => {
    const features = batch.map((message) => featuresOf(message, embedder));
    return batch.map((message, at) => verdictOf(message, modelScores(model, features[at] as Features), opinions?.[at]));
  };
  return {
    async classify(rawMessages: Message[]): Promise<SignalVerdict[]> {
      // Text pasted from a terminal can contain colour codes.
      const messages = rawMessages.map((message) => ({ ...message, text: stripVTControlCharacters(message.text) }));
      const opinions = messages.length > 0 ? await secondOpinion?.(messages.map(({ text }) => text)) : [];
      const verdicts: SignalVerdict[] = [];
      for (let from = 0; from < messages.length; from += BATCH_SIZE) {
        const to = from + BATCH_SIZE;
        verdicts.push(...verdictsOf(messages.slice(from, to), opinions?.slice(from, to)));
      }
      return verdicts;
    },
  };
}
