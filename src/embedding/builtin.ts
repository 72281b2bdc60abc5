import { createHash } from 'node:crypto';
import type { CosineScale, ScaledEmbedder, Vector } from './embedder.ts';
import { extractNgramBuckets, hashToBucket, hashWord, NGRAM_BUCKET_COUNT } from './ngrams.ts';

/** Medians over real tasks, printed by `npm run fit:scoring`. */
const BUILTIN_COSINE_SCALE: CosineScale = { unrelated: 0.044, matching: 0.173, lengthExponent: 0.36, floor: 0 };
/** Increment this whenever the n-grams or their weighting change. */
const METHOD_VERSION = 1;
/** Inverse document frequencies are stored as bytes, in steps of 1/16. */
const IDF_STEPS_PER_UNIT = 16;

export function fitIdfTable(texts: string[]): Uint8Array {
  const documents = new Uint32Array(NGRAM_BUCKET_COUNT);
  for (const text of texts) {
    const { words, characters } = extractNgramBuckets(text);
    for (const bucket of new Set([...words, ...characters])) documents[bucket] = (documents[bucket] as number) + 1;
  }
  return Uint8Array.from(documents, (count) =>
    Math.round(IDF_STEPS_PER_UNIT * (1 + Math.log((1 + texts.length) / (1 + count)))),
  );
}

/** Hashed word and character n-grams, weighted by TF-IDF. Words and characters contribute equally to the vector. */
export class BuiltinEmbedder implements ScaledEmbedder {
  readonly id: string;
  private readonly rarity: Uint8Array;
  // Scratch buffers, all zero between calls. They are much faster than a new Map for each text.
  private readonly counts: Uint16Array = new Uint16Array(NGRAM_BUCKET_COUNT);
  private readonly sums: Float32Array = new Float32Array(NGRAM_BUCKET_COUNT);
  private readonly isUsed: Int32Array = new Int32Array(NGRAM_BUCKET_COUNT / 32);

  constructor(rarity: Uint8Array) {
    this.rarity = rarity;
    this.id = `builtin-${METHOD_VERSION}-${createHash('sha256').update(rarity).digest('hex').slice(0, 8)}`;
  }

  async scale(): Promise<CosineScale> {
    return BUILTIN_COSINE_SCALE;
  }

  async embed(texts: string[]): Promise<Vector[]> {
    return texts.map((text) => this.embedText(text));
  }

  /** The word's inverse document frequency: 0 if it is in every message, about 8 if it was never seen. */
  rarityOf(word: string): number {
    return (this.rarity[hashToBucket(hashWord(word), NGRAM_BUCKET_COUNT)] as number) / IDF_STEPS_PER_UNIT - 1;
  }

  embedText(text: string): Vector {
    const { words, characters } = extractNgramBuckets(text);
    const count = this.addNormalisedWeights(words) + this.addNormalisedWeights(characters);
    const { sums, isUsed } = this;
    const indices = new Uint32Array(count);
    const values = new Float32Array(count);
    let squares = 0;
    // Scanning the bit set yields the buckets in order, which is much faster than sorting them.
    for (let word = 0, at = 0; at < count; word++) {
      while (isUsed[word] === 0) word++;
      for (let bits = isUsed[word] as number; bits !== 0; bits &= bits - 1, at++) {
        const bucket = 32 * word + 31 - Math.clz32(bits & -bits);
        const sum = sums[bucket] as number;
        indices[at] = bucket;
        values[at] = sum;
        squares += sum * sum;
        sums[bucket] = 0;
      }
      isUsed[word] = 0;
    }
    const length = Math.sqrt(squares);
    for (let at = 0; at < count; at++) values[at] = (values[at] as number) / length;
    return { indices, values };
  }

  /** Adds the n-grams' weights, scaled to unit length, to `sums`. Returns the number of newly used buckets. */
  private addNormalisedWeights(buckets: number[]): number {
    const { counts, sums, isUsed, rarity } = this;
    const distinct: number[] = [];
    for (const bucket of buckets) {
      if (counts[bucket] === 0) distinct.push(bucket);
      counts[bucket] = (counts[bucket] as number) + 1;
    }
    const weights: number[] = [];
    let squares = 0;
    for (let at = 0; at < distinct.length; at++) {
      const bucket = distinct[at] as number;
      const count = counts[bucket] as number;
      const weight = (count === 1 ? 1 : 1 + Math.log(count)) * (rarity[bucket] as number);
      weights.push(weight);
      squares += weight * weight;
      counts[bucket] = 0;
    }
    const length = Math.sqrt(squares);
    let added = 0;
    for (let at = 0; at < distinct.length; at++) {
      const bucket = distinct[at] as number;
      if (sums[bucket] === 0) added++;
      isUsed[bucket >> 5] = (isUsed[bucket >> 5] as number) | (1 << (bucket & 31));
      sums[bucket] = (sums[bucket] as number) + (weights[at] as number) / length;
    }
    return added;
  }
}
