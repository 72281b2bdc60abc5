import { createHash } from 'node:crypto';
import { BucketSet } from './bucket-set.ts';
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
  private readonly used: BucketSet = new BucketSet();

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
    const indices = this.used.fill([words, characters]);
    const values = new Float32Array(indices.length);
    this.addNormalisedWeights(words, { indices, values });
    this.addNormalisedWeights(characters, { indices, values });
    let squares = 0;
    for (let at = 0; at < values.length; at++) squares += (values[at] as number) * (values[at] as number);
    const length = Math.sqrt(squares);
    for (let at = 0; at < values.length; at++) values[at] = (values[at] as number) / length;
    return { indices, values };
  }

  /** Adds the n-grams' weights, scaled to unit length, to the vector. */
  private addNormalisedWeights(buckets: number[], { indices, values }: Vector): void {
    const { used, rarity } = this;
    const counts: number[] = new Array(indices.length).fill(0);
    const distinct: number[] = [];
    for (let at = 0; at < buckets.length; at++) {
      const position = used.positionOf(buckets[at] as number);
      if (counts[position] === 0) distinct.push(position);
      counts[position] = (counts[position] as number) + 1;
    }
    const weights: number[] = [];
    let squares = 0;
    for (let at = 0; at < distinct.length; at++) {
      const position = distinct[at] as number;
      const count = counts[position] as number;
      const weight = (count === 1 ? 1 : 1 + Math.log(count)) * (rarity[indices[position] as number] as number);
      weights.push(weight);
      squares += weight * weight;
    }
    const length = Math.sqrt(squares);
    for (let at = 0; at < distinct.length; at++) {
      const position = distinct[at] as number;
      values[position] = (values[position] as number) + (weights[at] as number) / length;
    }
  }
}
