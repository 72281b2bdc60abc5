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
  type Verdict,
} from './signal.ts';

/** For each text, how much likelier another model finds it under each signal, as logarithms. */
export type SecondOpinion = (texts: string[]) => Promise<number[][]>;

/** It is fitted on the exemplars alone. With more say, it costs accuracy on praise and gains none on pushback. */
const SECOND_OPINION_WEIGHT = 0.35;
/** The two have read the same words, so their sum alone would be too sure. */
const JOINT_TEMPERATURE = 1.15;
/** A batch goes through one stage at a time, so that each stage's tables stay in the processor's cache. */
const BATCH_SIZE = 200;

/** Pushback is spread over three classes, so it is decided on their sum before one of them is picked. */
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
  const verdictOf = (message: Message, scores: number[], opinion: number[] | undefined): Verdict => {
    const inOrder = probabilitiesOf(scores, model.temperature, opinion);
    const probabilities = bySignal((_, at) => inOrder[at] as number);
    const signal = pickSignal(probabilities, model);
    const opens = message.first || opensProbability(scores) >= model.opensCut;
    return { signal, confidence: probabilities[signal], probabilities, opens, counts: true };
  };
  const verdictsOf = (batch: Message[], opinions: number[][] | undefined): Verdict[] => {
    const features = batch.map((message) => featuresOf(message, embedder));
    return batch.map((message, at) => verdictOf(message, modelScores(model, features[at] as Features), opinions?.[at]));
  };
  return {
    async classify(rawMessages: Message[]): Promise<Verdict[]> {
      // Text that is pasted from a terminal can bring its colour codes along.
      const messages = rawMessages.map((message) => ({ ...message, text: stripVTControlCharacters(message.text) }));
      const opinions = messages.length > 0 ? await secondOpinion?.(messages.map(({ text }) => text)) : [];
      const verdicts: Verdict[] = [];
      for (let from = 0; from < messages.length; from += BATCH_SIZE) {
        const to = from + BATCH_SIZE;
        verdicts.push(...verdictsOf(messages.slice(from, to), opinions?.slice(from, to)));
      }
      return verdicts;
    },
  };
}
