import { shuffle } from 'simple-statistics';
import { seededRandom } from '../base/random.ts';
import type { FeatureVector } from './feature-set.ts';
import { isPushback, ROLES, type Role, SIGNALS, type Signal } from './signal.ts';

/** One output for each signal, then one for each role but `none`, whose score is 0, and a last one for `opens`. */
export const OPENS_TASK_OUTPUT_INDEX = SIGNALS.length + ROLES.length - 1;
export const OUTPUT_COUNT = OPENS_TASK_OUTPUT_INDEX + 1;

export interface TrainingExample {
  /**
   * Variants of the example, one per epoch in rotation, so that the model also learns to work without context that a
   * log may lack.
   */
  views: FeatureVector[];
  signal: Signal;
  /** Null if the example has no such label. */
  role: Role | null;
  /** Null if there is nothing to learn: exemplars have no such label, and a first message always starts a task. */
  opens: boolean | null;
  weight: number;
}

export interface TrainingSchedule {
  epochs: number;
  /** The initial learning rate, which decays to zero. */
  rate: number;
  /** The L2 penalty on the summed loss. */
  penalty: number;
}

const PUSHBACK_OUTPUT_INDICES = [...SIGNALS.keys()].filter((at) => isPushback(SIGNALS[at] as Signal));
/** How strongly evidence for one pushback class also counts for the other two. */
const PUSHBACK_SHARING_WEIGHT = 1;

/** `weights` holds `OUTPUT_COUNT` numbers per feature. */
export function computeLinearScores(
  weights: Float32Array,
  { indices, values, opensOnlyFrom }: FeatureVector,
  factor: number = 1,
): number[] {
  const scores: number[] = new Array(OUTPUT_COUNT).fill(0);
  for (let at = 0; at < indices.length; at++) {
    const row = (indices[at] as number) * OUTPUT_COUNT;
    const value = (values[at] as number) * factor;
    for (let output = at < opensOnlyFrom ? 0 : OPENS_TASK_OUTPUT_INDEX; output < OUTPUT_COUNT; output++) {
      scores[output] = (scores[output] as number) + value * (weights[row + output] as number);
    }
  }
  return scores;
}

/** The probability of each signal, in the order of `SIGNALS`. */
export function softmax(scores: number[], temperature: number = 1): number[] {
  const signalScores = scores.slice(0, SIGNALS.length);
  const highest = Math.max(...signalScores);
  const odds = signalScores.map((score) => Math.exp((score - highest) / temperature));
  const sum = odds.reduce((a, b) => a + b);
  return odds.map((each) => each / sum);
}

/** The probability of each role, in the order of `ROLES`. */
export function computeRoleProbabilities(scores: number[]): number[] {
  return softmax([...scores.slice(SIGNALS.length, OPENS_TASK_OUTPUT_INDEX), 0]);
}

export function opensTaskProbability(scores: number[]): number {
  return 1 / (1 + Math.exp(-(scores[OPENS_TASK_OUTPUT_INDEX] as number)));
}

function computeOutputErrors(scores: number[], { signal, role, opens }: TrainingExample): number[] {
  const errors = softmax(scores).map((probability, at) => probability - Number(SIGNALS[at] === signal));
  const shared = PUSHBACK_SHARING_WEIGHT * PUSHBACK_OUTPUT_INDICES.reduce((sum, at) => sum + (errors[at] as number), 0);
  for (const at of PUSHBACK_OUTPUT_INDICES) errors[at] = (errors[at] as number) + shared;
  for (const [at, probability] of computeRoleProbabilities(scores).slice(0, -1).entries())
    errors.push(role === null ? 0 : probability - Number(ROLES[at] === role));
  errors.push(opens === null ? 0 : opensTaskProbability(scores) - Number(opens));
  return errors;
}

/**
 * Logistic regression by stochastic gradient descent. The L2 penalty is applied through one factor shared by all
 * weights. `stepSizes` holds a factor on the learning rate of each weight.
 */
export function fitWeights(
  examples: TrainingExample[],
  featureCount: number,
  schedule: TrainingSchedule,
  stepSizes?: Float32Array,
): Float32Array {
  const weights = new Float32Array(featureCount * OUTPUT_COUNT);
  const random = seededRandom(1);
  let factor = 1;
  let done = 0;
  for (let epoch = 0; epoch < schedule.epochs; epoch++) {
    for (const [position, example] of shuffle([...examples.entries()], random)) {
      const features = example.views[(epoch + position) % example.views.length] as FeatureVector;
      const { indices, values, opensOnlyFrom } = features;
      const rate = schedule.rate * (1 - done++ / (schedule.epochs * examples.length));
      const errors = computeOutputErrors(computeLinearScores(weights, features, factor), example);
      factor *= 1 - (rate * schedule.penalty) / examples.length;
      for (let at = 0; at < indices.length; at++) {
        const change = (rate * example.weight * (values[at] as number)) / factor;
        const row = (indices[at] as number) * OUTPUT_COUNT;
        for (let output = at < opensOnlyFrom ? 0 : OPENS_TASK_OUTPUT_INDEX; output < OUTPUT_COUNT; output++) {
          const step = change * (errors[output] as number) * (stepSizes?.[row + output] ?? 1);
          weights[row + output] = (weights[row + output] as number) - step;
        }
      }
    }
  }
  return weights.map((weight) => weight * factor);
}
