import type { Vector } from './embedder.ts';
import { NGRAM_BUCKET_COUNT } from './ngrams.ts';

/** An inverted index of built-in vectors, so a query is only compared with vectors that share an n-gram with it. */
export class VectorIndex {
  private readonly count: number;
  /** The postings of bucket `b` are at `starts[b]` up to `starts[b + 1]`. */
  private readonly starts: Uint32Array = new Uint32Array(NGRAM_BUCKET_COUNT + 1);
  private readonly vectorIds: Uint32Array;
  private readonly weights: Float32Array;

  constructor(vectors: Vector[]) {
    this.count = vectors.length;
    const { starts } = this;
    for (const { indices } of vectors) {
      for (let at = 0; at < indices.length; at++) {
        const bucket = indices[at] as number;
        starts[bucket] = (starts[bucket] as number) + 1;
      }
    }
    for (let bucket = 1; bucket <= NGRAM_BUCKET_COUNT; bucket++) {
      starts[bucket] = (starts[bucket] as number) + (starts[bucket - 1] as number);
    }
    this.vectorIds = new Uint32Array(starts[NGRAM_BUCKET_COUNT] as number);
    this.weights = new Float32Array(this.vectorIds.length);
    for (const [vectorId, { indices, values }] of vectors.entries()) {
      for (let at = 0; at < indices.length; at++) {
        const bucket = indices[at] as number;
        const slot = (starts[bucket] as number) - 1;
        starts[bucket] = slot;
        this.vectorIds[slot] = vectorId;
        this.weights[slot] = values[at] as number;
      }
    }
  }

  /** The cosine to each indexed vector, in the order they were given. */
  cosines({ indices, values }: Vector): Float64Array {
    const { starts, vectorIds, weights } = this;
    const cosines = new Float64Array(this.count);
    for (let at = 0; at < indices.length; at++) {
      const bucket = indices[at] as number;
      const value = values[at] as number;
      const start = starts[bucket] as number;
      const end = starts[bucket + 1] as number;
      for (let slot = start; slot < end; slot++) {
        const vectorId = vectorIds[slot] as number;
        cosines[vectorId] = (cosines[vectorId] as number) + value * (weights[slot] as number);
      }
    }
    return cosines;
  }
}
