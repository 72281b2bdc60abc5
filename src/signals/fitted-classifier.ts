import { stripVTControlCharacters } from 'node:util';
import { argMax } from '../base/numbers.ts';
import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import { type BlameSigns, findBlameSigns } from './blame-signs.ts';
import { extractMessageFeatures } from './features.ts';
import { rewordHarmlessNegations } from './harmless-negations.ts';
import { readMessage } from './message-reading.ts';
import { type ClassifierTuning, computeModelScores, type SignalModel } from './model.ts';
import { reconcileProbabilities } from './probabilities.ts';
import { computeRoleProbabilities, opensTaskProbability, softmax } from './regression.ts';
import {
  type Classifier,
  isPushback,
  type Message,
  pushbackProbability,
  ROLES,
  type Role,
  SIGNALS,
  type Signal,
  type SignalVerdict,
} from './signal.ts';

/** For each text, a second model's log-likelihood ratio for each signal. */
export type SecondOpinionScorer = (texts: string[]) => Promise<number[][]>;

/**
 * The second model is trained only on the exemplars. A higher weight loses accuracy on praise and gains none on
 * pushback.
 */
const SECOND_OPINION_WEIGHT = 0.35;
/** Both models read the same words, so the plain sum of their scores would be overconfident. */
const JOINT_TEMPERATURE = 1.15;
/** Each batch goes through one stage at a time, so that the stage's tables stay in the CPU cache. */
const BATCH_SIZE = 200;

/** Picks a signal by the tuned cuts. Pushback is spread over three classes, so their sum is tested first. */
function pickSignal(probabilities: Record<Signal, number>, tuning: ClassifierTuning): Signal {
  const likeliest = (...signals: Signal[]): Signal => argMax(signals, (signal) => probabilities[signal]);
  if (pushbackProbability(probabilities) >= tuning.pushbackCut) {
    if (probabilities.frustration >= tuning.frustrationCut) return 'frustration';
    return likeliest('failure', 'correction', 'frustration');
  }
  return probabilities.positive >= tuning.positiveCut ? 'positive' : likeliest('directive', 'neutral', 'positive');
}

/** Pushback is never a wrap-up, and passes on a review only if the user adds a complaint of their own. */
function pickRole(
  probabilities: Record<Role, number>,
  signal: Signal,
  { hasOwnComplaint }: BlameSigns,
  { roleCuts }: ClassifierTuning,
): Role {
  const fitsSignal = { review: !isPushback(signal) || hasOwnComplaint, standing: true, 'wrap-up': !isPushback(signal) };
  const likely = ROLES.filter((role) => role !== 'none' && fitsSignal[role] && probabilities[role] >= roleCuts[role]);
  return likely.length > 0 ? argMax(likely, (role) => probabilities[role]) : 'none';
}

function computeSignalProbabilities(scores: number[], temperature: number, opinion: number[] | undefined): number[] {
  if (!opinion) return softmax(scores, temperature);
  const joint = SIGNALS.map(
    (_, at) => (scores[at] as number) / temperature + SECOND_OPINION_WEIGHT * (opinion[at] as number),
  );
  return softmax(joint, JOINT_TEMPERATURE);
}

export function createFittedClassifier(
  model: SignalModel,
  embedder: BuiltinEmbedder,
  secondOpinion?: SecondOpinionScorer,
): Classifier {
  const verdictOf = (
    message: Message,
    signs: BlameSigns,
    scores: number[],
    opinion: number[] | undefined,
  ): SignalVerdict => {
    const { probabilities, roleProbabilities } = reconcileProbabilities(
      computeSignalProbabilities(scores, model.temperature, opinion),
      computeRoleProbabilities(scores),
      signs,
    );
    const signal = pickSignal(probabilities, model);
    const opensProbability = message.first ? 1 : opensTaskProbability(scores);
    return {
      signal,
      confidence: probabilities[signal],
      probabilities,
      role: pickRole(roleProbabilities, signal, signs, model),
      roleProbabilities,
      opens: opensProbability >= model.opensCut,
      opensProbability,
      counts: true,
    };
  };
  const verdictsOf = (batch: Message[], opinions: number[][] | undefined): SignalVerdict[] => {
    const inputs = batch.map((message) => {
      const reading = readMessage(message.text);
      const features = extractMessageFeatures(message, embedder, reading);
      return { message, features, signs: findBlameSigns(reading, message.previousReply) };
    });
    return inputs.map(({ message, features, signs }, at) =>
      verdictOf(message, signs, computeModelScores(model, features), opinions?.[at]),
    );
  };
  return {
    async classify(rawMessages: Message[]): Promise<SignalVerdict[]> {
      const messages = rawMessages.map((message) => ({
        ...message,
        // Text pasted from a terminal can contain colour codes.
        text: rewordHarmlessNegations(stripVTControlCharacters(message.text), message.previousReply),
      }));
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
