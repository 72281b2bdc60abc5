import { hashText, hashToBucket } from '../embedding/ngrams.ts';

export const FEATURE_BUCKET_COUNT = 1 << 19;

/** The input of a linear model. An index may occur more than once. */
export interface FeatureVector {
  indices: ArrayLike<number>;
  values: ArrayLike<number>;
  /** Entries from this position onwards affect only the `opens` output. */
  opensOnlyFrom: number;
}

/** Adds a feature, given as text or as a hash. Repeats within a group are ignored. */
export type AddFeature = (feature: string | number, weight?: number) => void;

const HASH_MULTIPLIER = 0x9e3779b1;
/** Stops a one-word message from getting as much total weight as a sentence. */
const SHORT_TEXT_DAMPING = 4;
/** One bit for each index used by the current group, all zero between groups. It is much faster than a new Set. */
const usedIndexBits = new Int32Array(FEATURE_BUCKET_COUNT / 32);

/**
 * Hashed features, added one group at a time. All weights share one penalty, so a group's `scale` sets its influence.
 */
export class FeatureSet implements FeatureVector {
  readonly indices: number[] = [];
  readonly values: number[] = [];
  opensOnlyFrom: number = Number.POSITIVE_INFINITY;

  addGroup(group: string, scale: number, fill: (add: AddFeature) => void): void {
    const seed = hashText(group);
    const { indices, values } = this;
    const from = indices.length;
    fill((feature, weight = 1) => {
      if (weight === 0) return;
      const hash = typeof feature === 'string' ? hashText(feature, seed) : feature ^ seed;
      const index = hashToBucket(Math.imul(hash, HASH_MULTIPLIER), FEATURE_BUCKET_COUNT);
      const word = usedIndexBits[index >> 5] as number;
      const bit = 1 << (index & 31);
      if (word & bit) return;
      usedIndexBits[index >> 5] = word | bit;
      indices.push(index);
      values.push(scale * weight);
    });
    for (let at = from; at < indices.length; at++) usedIndexBits[(indices[at] as number) >> 5] = 0;
  }

  /** Like `add`, for a group that grows with the text: the more features it has, the less each one weighs. */
  addDampedGroup(group: string, scale: number, damping: number, fill: (add: AddFeature) => void): void {
    const { values } = this;
    const from = values.length;
    this.addGroup(group, 1, fill);
    let squares = SHORT_TEXT_DAMPING;
    for (let at = from; at < values.length; at++) squares += (values[at] as number) ** 2;
    const factor = scale / squares ** (damping / 2);
    for (let at = from; at < values.length; at++) values[at] = (values[at] as number) * factor;
  }

  addValues(group: string, scale: number, namedValues: Record<string, number | boolean>): void {
    this.addGroup(group, scale, (add) => {
      for (const name in namedValues) add(name, Number(namedValues[name]));
    });
  }
}
