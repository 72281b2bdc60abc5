import { hash } from 'node:crypto';
import type { Features } from './feature-set.ts';
import { OPENS, OUTPUTS } from './regression.ts';

/** Each cut is the probability from which a verdict is given, set so that its rate comes out about right. */
export interface Tuning {
  /** Divides the signals' scores, so that their probabilities are calibrated. */
  temperature: number;
  pushbackCut: number;
  /** Frustration and praise are too rare to be the likeliest class as often as they occur. */
  frustrationCut: number;
  positiveCut: number;
  opensCut: number;
  /** The cosine from which the `reference` profile counts a message. */
  centroidCut: number;
}

/** Logistic regression, with `OUTPUTS` weights a feature. */
export interface SignalModel extends Tuning {
  /** A digest of all the rest, kept in the file so that loading need not work it out. */
  id: string;
  /** A weight is `step` times the signed square of its code: most are small, and that is where the precision goes. */
  step: number;
  codes: Int8Array;
}

const LARGEST_CODE = 127;
const HEADER_BYTES = 256;

export function modelOf(weights: Float32Array, tuning: Tuning): SignalModel {
  const largest = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
  const step = Number((largest / LARGEST_CODE ** 2).toPrecision(4));
  const codes = new Int8Array(
    weights.map((weight) => Math.sign(weight) * Math.round(Math.sqrt(Math.abs(weight) / step))),
  );
  const id = hash('sha256', encodeModel({ ...tuning, id: '', step, codes })).slice(0, 16);
  return { ...tuning, id, step, codes };
}

export function scoresOf({ step, codes }: SignalModel, { indices, values, opensOnlyFrom }: Features): number[] {
  const scores: number[] = new Array(OUTPUTS).fill(0);
  for (let at = 0; at < indices.length; at++) {
    const row = (indices[at] as number) * OUTPUTS;
    const value = (values[at] as number) * step;
    for (let output = at < opensOnlyFrom ? 0 : OPENS; output < OUTPUTS; output++) {
      const code = codes[row + output] as number;
      scores[output] = (scores[output] as number) + value * code * Math.abs(code);
    }
  }
  return scores;
}

/** The file is a JSON header padded with spaces, then the codes. */
export function encodeModel({ codes, ...header }: SignalModel): Buffer {
  return Buffer.concat([Buffer.from(JSON.stringify(header).padEnd(HEADER_BYTES)), new Uint8Array(codes)]);
}

export function decodeModel(bytes: Buffer): SignalModel {
  const codes = new Int8Array(bytes.buffer, bytes.byteOffset + HEADER_BYTES, bytes.length - HEADER_BYTES);
  return { ...JSON.parse(bytes.toString('utf8', 0, HEADER_BYTES)), codes };
}
