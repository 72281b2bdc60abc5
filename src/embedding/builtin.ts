import { createHash } from 'node:crypto';
import type { CosineScale, Embedder, Vector } from './embedder.ts';
import { NGRAM_BUCKETS, ngramsOf } from './ngrams.ts';

/** Medians over real tasks; `npm run fit:scoring` prints them. */
const SCALE: CosineScale = { unrelated: 0.044, matching: 0.174, lengthExponent: 0.32 };
/** Raise this with any change to the n-grams or their weighting. */
const METHOD = 1;
/** Inverse document frequencies are stored as bytes, in steps of 1/16. */
const RARITY_STEPS = 16;

export function fitRarity(texts: string[]): Uint8Array {
  const documents = new Uint32Array(NGRAM_BUCKETS);
  for (const text of texts) {
    const { words, characters } = ngramsOf(text);
    for (const bucket of new Set([...words, ...characters])) documents[bucket] = (documents[bucket] as number) + 1;
  }
  return Uint8Array.from(documents, (count) =>
    Math.round(RARITY_STEPS * (1 + Math.log((1 + texts.length) / (1 + count)))),
  );
}

/** Hashed word and character n-grams, weighted by TF-IDF. Words and characters each get half of the length. */
export class BuiltinEmbedder implements Embedder {
  readonly id: string;
  readonly scale: CosineScale = SCALE;
  private readonly rarity: Uint8Array;
  // Scratch space, all zero between calls: far quicker than a map for each text.
  private readonly counts: Uint16Array = new Uint16Array(NGRAM_BUCKETS);
  private readonly sums: Float64Array = new Float64Array(NGRAM_BUCKETS);

  constructor(rarity: Uint8Array) {
    this.rarity = rarity;
    this.id = `builtin-${METHOD}-${createHash('sha256').update(rarity).digest('hex').slice(0, 8)}`;
  }

  async embed(texts: string[]): Promise<Vector[]> {
    return texts.map((text) => this.vectorOf(text));
  }

  vectorOf(text: string): Vector {
    const { words, characters } = ngramsOf(text);
    const used: number[] = [];
    this.addHalf(words, used);
    this.addHalf(characters, used);

    const { sums } = this;
    const indices = new Uint32Array(used).sort();
    const length = Math.sqrt(used.reduce((squares, bucket) => squares + (sums[bucket] as number) ** 2, 0));
    const values = new Float32Array(indices.length);
    for (let at = 0; at < indices.length; at++) {
      const bucket = indices[at] as number;
      values[at] = (sums[bucket] as number) / length;
      sums[bucket] = 0;
    }
    return { indices, values };
  }

  private addHalf(buckets: number[], used: number[]): void {
    const { counts, sums, rarity } = this;
    const distinct: number[] = [];
    for (const bucket of buckets) {
      if (counts[bucket] === 0) distinct.push(bucket);
      counts[bucket] = (counts[bucket] as number) + 1;
    }
    const weights = distinct.map((bucket) => (1 + Math.log(counts[bucket] as number)) * (rarity[bucket] as number));
    const length = Math.sqrt(weights.reduce((squares, weight) => squares + weight * weight, 0));
    for (let at = 0; at < distinct.length; at++) {
      const bucket = distinct[at] as number;
      if (sums[bucket] === 0) used.push(bucket);
      sums[bucket] = (sums[bucket] as number) + (weights[at] as number) / length;
      counts[bucket] = 0;
    }
  }
}
