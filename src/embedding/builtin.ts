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
  // Reusing these is faster than building two arrays for each text. The counts are all zero between calls.
  private readonly counts: Uint16Array = new Uint16Array(NGRAM_BUCKET_COUNT);
  private readonly distinct: Int32Array = new Int32Array(NGRAM_BUCKET_COUNT + 1);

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
    const { used, rarity, counts, distinct } = this;
    let distinctCount = 0;
    for (let at = 0; at < buckets.length; at++) {
      const position = used.positionOf(buckets[at] as number);
      const count = counts[position] as number;
      // This avoids a branch, because the CPU cannot predict which n-grams are repeats.
      distinct[distinctCount] = position;
      distinctCount += Number(count === 0);
      counts[position] = count + 1;
    }
    const weightAt = (position: number): number => {
      const count = counts[position] as number;
      return (count === 1 ? 1 : 1 + Math.log(count)) * (rarity[indices[position] as number] as number);
    };
    let squares = 0;
    for (let at = 0; at < distinctCount; at++) {
      const weight = weightAt(distinct[at] as number);
      squares += weight * weight;
    }
    const length = Math.sqrt(squares);
    for (let at = 0; at < distinctCount; at++) {
      const position = distinct[at] as number;
      values[position] = (values[position] as number) + weightAt(position) / length;
      counts[position] = 0;
    }
  }
}
