import { hash } from 'node:crypto';
import { popCount } from '../base/bits.ts';
import type { FeatureVector } from './feature-set.ts';
import { OPENS_TASK_OUTPUT_INDEX, OUTPUT_COUNT } from './regression.ts';
import type { Role } from './signal.ts';

/**
 * Each `…Cut` is the minimum probability for a verdict, tuned so that the verdict is given about as often as it is
 * true.
 */
export interface ClassifierTuning {
  /** Divides the signals' scores, so that their probabilities are calibrated. */
  temperature: number;
  pushbackCut: number;
  /** Frustration and praise are rare, so picking the most likely class would report them too seldom. */
  frustrationCut: number;
  positiveCut: number;
  roleCuts: Record<Exclude<Role, 'none'>, number>;
  opensCut: number;
  /** The `reference` profile counts a message only above this cosine. */
  centroidCut: number;
}

/** Logistic regression, with `OUTPUT_COUNT` weights per feature. */
export interface SignalModel extends ClassifierTuning {
  /** A hash of the other fields, stored in the file so that loading does not have to compute it. */
  id: string;
  /**
   * A weight is `step` times the signed square of its code. This gives more precision to small weights, which are the
   * most common.
   */
  step: number;
  /**
   * Most features have no weights, so their codes are not stored. For each block of 32 features this holds
   * a bit mask of those with codes, then the number of features with codes before the block.
   */
  directory: Int32Array;
  codes: Int8Array;
}

const MAX_QUANTISED_WEIGHT = 127;
const HEADER_BYTES = 512;
/** By the byte that stores the code. */
const SIGNED_SQUARES = Float64Array.from(
  Int8Array.from({ length: 256 }, (_, byte) => byte),
  (code) => code * Math.abs(code),
);
/** For each feature of the current message that has codes, its position in the message and the offset of its codes. */
let storedRows = new Int32Array(0);

function packNonZeroRows(all: Int8Array): Pick<SignalModel, 'directory' | 'codes'> {
  const features = all.length / OUTPUT_COUNT;
  const directory = new Int32Array(2 * Math.ceil(features / 32));
  const kept: number[] = [];
  for (let feature = 0; feature < features; feature++) {
    const [row, at] = [all.subarray(feature * OUTPUT_COUNT, (feature + 1) * OUTPUT_COUNT), 2 * (feature >>> 5)];
    if (feature % 32 === 0) directory[at + 1] = kept.length / OUTPUT_COUNT;
    if (row.every((code) => code === 0)) continue;
    directory[at] = (directory[at] as number) | (1 << (feature % 32));
    kept.push(...row);
  }
  return { directory, codes: Int8Array.from(kept) };
}

export function quantiseModel(weights: Float32Array, tuning: ClassifierTuning): SignalModel {
  const largest = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
  const step = Number((largest / MAX_QUANTISED_WEIGHT ** 2).toPrecision(4));
  const all = new Int8Array(
    weights.map((weight) => Math.sign(weight) * Math.round(Math.sqrt(Math.abs(weight) / step))),
  );
  const model = { ...tuning, id: '', step, ...packNonZeroRows(all) };
  return { ...model, id: hash('sha256', encodeModel(model)).slice(0, 16) };
}

/** Fills `storedRows` and returns their number. It does not branch, as the CPU cannot predict which features have codes. */
function findStoredRows(directory: Int32Array, indices: ArrayLike<number>): number {
  if (storedRows.length < 2 * indices.length) storedRows = new Int32Array(4 * indices.length);
  const rows = storedRows;
  let count = 0;
  for (let at = 0; at < indices.length; at++) {
    const feature = indices[at] as number;
    const block = 2 * (feature >>> 5);
    // The shift moves this feature's bit to the sign position and drops the bits of later features.
    const shifted = (directory[block] as number) << (31 - (feature & 31));
    rows[2 * count] = at;
    rows[2 * count + 1] = ((directory[block + 1] as number) + popCount(shifted) - 1) * OUTPUT_COUNT;
    count += shifted >>> 31;
  }
  return count;
}

function signedSquare(code: number | undefined): number {
  return SIGNED_SQUARES[(code as number) & 0xff] as number;
}

/** Each output has its own variable, because summing into an array makes classifying much slower. */
export function computeModelScores(
  { step, directory, codes }: SignalModel,
  { indices, values, opensOnlyFrom }: FeatureVector,
): number[] {
  let frustration = 0;
  let failure = 0;
  let correction = 0;
  let positive = 0;
  let directive = 0;
  let neutral = 0;
  let review = 0;
  let standing = 0;
  let wrapUp = 0;
  let opens = 0;
  const count = findStoredRows(directory, indices);
  for (let next = 0; next < count; next++) {
    const at = storedRows[2 * next] as number;
    const row = storedRows[2 * next + 1] as number;
    const value = (values[at] as number) * step;
    opens += value * signedSquare(codes[row + OPENS_TASK_OUTPUT_INDEX]);
    if (at >= opensOnlyFrom) continue;
    frustration += value * signedSquare(codes[row]);
    failure += value * signedSquare(codes[row + 1]);
    correction += value * signedSquare(codes[row + 2]);
    positive += value * signedSquare(codes[row + 3]);
    directive += value * signedSquare(codes[row + 4]);
    neutral += value * signedSquare(codes[row + 5]);
    review += value * signedSquare(codes[row + 6]);
    standing += value * signedSquare(codes[row + 7]);
    wrapUp += value * signedSquare(codes[row + 8]);
  }
  return [frustration, failure, correction, positive, directive, neutral, review, standing, wrapUp, opens];
}

/** The file is a JSON header padded with spaces, then the directory, then the codes. */
export function encodeModel({ directory, codes, ...rest }: SignalModel): Buffer {
  const header = JSON.stringify({ ...rest, entries: directory.length }).padEnd(HEADER_BYTES);
  return Buffer.concat([Buffer.from(header), new Uint8Array(directory.buffer), new Uint8Array(codes)]);
}

export function decodeModel(bytes: Buffer): SignalModel {
  const { entries, ...rest } = JSON.parse(bytes.toString('utf8', 0, HEADER_BYTES));
  const directory = new Int32Array(bytes.buffer, bytes.byteOffset + HEADER_BYTES, entries);
  const start = HEADER_BYTES + directory.byteLength;
  return { ...rest, directory, codes: new Int8Array(bytes.buffer, bytes.byteOffset + start, bytes.length - start) };
}
