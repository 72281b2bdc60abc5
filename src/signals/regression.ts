import { shuffle } from 'simple-statistics';
import { seededRandom } from '../base/random.ts';
import type { Features } from './feature-set.ts';
import { isPushback, SIGNALS, type Signal } from './signal.ts';

/** One output for each signal, and a last one for `opens`. */
export const OUTPUT_COUNT = SIGNALS.length + 1;
export const OPENS_OUTPUT = SIGNALS.length;

export interface TrainingExample {
  /** Epochs take these in turn, so that the fit also learns to do without context that a log may lack. */
  views: Features[];
  signal: Signal;
  /** Null where there is nothing to learn: exemplars have no such label, and a first message always opens. */
  opens: boolean | null;
  weight: number;
}

export interface TrainingSchedule {
  epochs: number;
  /** The learning rate falls from this to zero. */
  rate: number;
  /** The L2 penalty on the summed loss. */
  penalty: number;
}

const PUSHBACK_OUTPUTS = [...SIGNALS.keys()].filter((at) => isPushback(SIGNALS[at] as Signal));
/** A cue for one kind of pushback is taken to be a cue for the other two as well, this strongly. */
const PUSHBACK_SHARING = 1;

/** `weights` holds `OUTPUTS` numbers a feature. */
export function linearScores(
  weights: Float32Array,
  { indices, values, opensOnlyFrom }: Features,
  factor: number = 1,
): number[] {
  const scores: number[] = new Array(OUTPUT_COUNT).fill(0);
  for (let at = 0; at < indices.length; at++) {
    const row = (indices[at] as number) * OUTPUT_COUNT;
    const value = (values[at] as number) * factor;
    for (let output = at < opensOnlyFrom ? 0 : OPENS_OUTPUT; output < OUTPUT_COUNT; output++) {
      scores[output] = (scores[output] as number) + value * (weights[row + output] as number);
    }
  }
  return scores;
}

/** The probability of each signal, in their order. */
export function softmax(scores: number[], temperature: number = 1): number[] {
  const signalScores = scores.slice(0, SIGNALS.length);
  const highest = Math.max(...signalScores);
  const odds = signalScores.map((score) => Math.exp((score - highest) / temperature));
  const sum = odds.reduce((a, b) => a + b);
  return odds.map((each) => each / sum);
}

export function opensProbability(scores: number[]): number {
  return 1 / (1 + Math.exp(-(scores[OPENS_OUTPUT] as number)));
}

function errorsOf(scores: number[], { signal, opens }: TrainingExample): number[] {
  const errors = softmax(scores).map((probability, at) => probability - Number(SIGNALS[at] === signal));
  const shared = PUSHBACK_SHARING * PUSHBACK_OUTPUTS.reduce((sum, at) => sum + (errors[at] as number), 0);
  for (const at of PUSHBACK_OUTPUTS) errors[at] = (errors[at] as number) + shared;
  errors.push(opens === null ? 0 : opensProbability(scores) - Number(opens));
  return errors;
}

/** Logistic regression by stochastic gradient descent. The penalty is applied through one factor that all weights share. */
export function fitWeights(
  examples: TrainingExample[],
  featureCount: number,
  schedule: TrainingSchedule,
): Float32Array {
  const weights = new Float32Array(featureCount * OUTPUT_COUNT);
  const random = seededRandom(1);
  let factor = 1;
  let done = 0;
  for (let epoch = 0; epoch < schedule.epochs; epoch++) {
    for (const [position, example] of shuffle([...examples.entries()], random)) {
      const features = example.views[(epoch + position) % example.views.length] as Features;
      const { indices, values, opensOnlyFrom } = features;
      const rate = schedule.rate * (1 - done++ / (schedule.epochs * examples.length));
      const errors = errorsOf(linearScores(weights, features, factor), example);
      factor *= 1 - (rate * schedule.penalty) / examples.length;
      for (let at = 0; at < indices.length; at++) {
        const change = (rate * example.weight * (values[at] as number)) / factor;
        const row = (indices[at] as number) * OUTPUT_COUNT;
        for (let output = at < opensOnlyFrom ? 0 : OPENS_OUTPUT; output < OUTPUT_COUNT; output++) {
          weights[row + output] = (weights[row + output] as number) - change * (errors[output] as number);
        }
      }
    }
  }
  return weights.map((weight) => weight * factor);
}
