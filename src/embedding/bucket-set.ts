import { popCount } from '../base/bits.ts';
import { NGRAM_BUCKET_COUNT } from './ngrams.ts';

/** Sorts a text's buckets with a bit set, which is faster than a Map or a sort, and small enough for the CPU cache. */
export class BucketSet {
  private readonly bits: Int32Array = new Int32Array(NGRAM_BUCKET_COUNT / 32);
  /** For each block of 32 buckets that has any, the number of buckets before it. */
  private readonly countsBefore: Uint32Array = new Uint32Array(NGRAM_BUCKET_COUNT / 32);

  /** Replaces the set's content, and returns its buckets in ascending order. */
  fill(lists: number[][]): Uint32Array {
    const { bits, countsBefore } = this;
    bits.fill(0);
    let count = 0;
    for (const buckets of lists) {
      for (let at = 0; at < buckets.length; at++) {
        const bucket = buckets[at] as number;
        const block = bits[bucket >> 5] as number;
        count += (~block >>> (bucket & 31)) & 1;
        bits[bucket >> 5] = block | (1 << (bucket & 31));
      }
    }
    const sorted = new Uint32Array(count);
    for (let block = 0, at = 0; at < count; block++) {
      while (bits[block] === 0) block++;
      countsBefore[block] = at;
      for (let left = bits[block] as number; left !== 0; left &= left - 1)
        sorted[at++] = 32 * block + 31 - Math.clz32(left & -left);
    }
    return sorted;
  }

  /** The bucket's index in the list that `fill` returned. */
  positionOf(bucket: number): number {
    const upToBucket = (this.bits[bucket >> 5] as number) << (31 - (bucket & 31));
    return (this.countsBefore[bucket >> 5] as number) + popCount(upToBucket) - 1;
  }
}
