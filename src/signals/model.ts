import type { Features } from './features.ts';
import { SIGNALS } from './signal.ts';

/** One output for each signal, and a last one for `opens`. */
export const OUTPUTS = SIGNALS.length + 1;

export interface Tuning {
  /** Divides the signals' scores, so that their probabilities are calibrated. */
  temperature: number;
  /** The summed probability from which a message is pushback: the one at which the rate comes out right. */
  pushbackCut: number;
  /** The same for praise, which is too rare to be the likeliest class often. */
  positiveCut: number;
  opensCut: number;
  /** The cosine from which the `reference` profile counts a message. */
  centroidCut: number;
}

/** Logistic regression, with `OUTPUTS` weights a feature, each a multiple of `step`. */
export interface SignalModel extends Tuning {
  step: number;
  weights: Int16Array;
}

export function linearScores(weights: ArrayLike<number>, step: number, { indices, values }: Features): number[] {
  const scores: number[] = new Array(OUTPUTS).fill(0);
  for (let at = 0; at < indices.length; at++) {
    const row = (indices[at] as number) * OUTPUTS;
    const value = (values[at] as number) * step;
    for (let output = 0; output < OUTPUTS; output++) {
      scores[output] = (scores[output] as number) + value * (weights[row + output] as number);
    }
  }
  return scores;
}

/** The probability of each signal, and last that of `opens`. */
export function probabilitiesOf(scores: number[], temperature: number): number[] {
  const signalScores = scores.slice(0, SIGNALS.length);
  const highest = Math.max(...signalScores);
  const odds = signalScores.map((score) => Math.exp((score - highest) / temperature));
  const sum = odds.reduce((a, b) => a + b);
  return [...odds.map((each) => each / sum), 1 / (1 + Math.exp(-(scores[SIGNALS.length] as number)))];
}

const HEADER_BYTES = 256;

/** The file is a JSON header padded with spaces, then the weights as little-endian 16-bit integers. */
export function encodeModel({ weights, ...header }: SignalModel): Buffer {
  return Buffer.concat([Buffer.from(JSON.stringify(header).padEnd(HEADER_BYTES)), new Uint8Array(weights.buffer)]);
}

export function decodeModel(bytes: Buffer): SignalModel {
  const weights = new Int16Array(new Uint8Array(bytes.subarray(HEADER_BYTES)).buffer);
  return { ...JSON.parse(bytes.toString('utf8', 0, HEADER_BYTES)), weights };
}
