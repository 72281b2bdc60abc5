import type { Vector } from '../embedding/embedder.ts';
import { NGRAM_BUCKETS } from '../embedding/ngrams.ts';
import { bySignal, type Exemplar, SIGNALS, type Signal, type Verdict } from './signal.ts';

export interface Neighbours {
  /** For each class, the mean cosine of its nearest few exemplars. */
  similarity: Record<Signal, number>;
  nearest: Verdict['nearest'];
}

const NEAREST_PER_CLASS = 3;

/** An inverted index from n-gram bucket to exemplars, so that a message only meets those it shares an n-gram with. */
export class ExemplarIndex {
  private readonly exemplars: Exemplar[];
  private readonly classes: Uint8Array;
  /** The postings of bucket `b` are at `starts[b]` up to `starts[b + 1]`. */
  private readonly starts: Uint32Array = new Uint32Array(NGRAM_BUCKETS + 1);
  private readonly owners: Uint32Array;
  private readonly weights: Float32Array;

  constructor(exemplars: Exemplar[], vectors: Vector[]) {
    this.exemplars = exemplars;
    this.classes = Uint8Array.from(exemplars, ({ signal }) => SIGNALS.indexOf(signal));
    const { starts } = this;
    for (const { indices } of vectors) for (const bucket of indices) starts[bucket] = (starts[bucket] as number) + 1;
    for (let bucket = 1; bucket <= NGRAM_BUCKETS; bucket++) {
      starts[bucket] = (starts[bucket] as number) + (starts[bucket - 1] as number);
    }
    this.owners = new Uint32Array(starts[NGRAM_BUCKETS] as number);
    this.weights = new Float32Array(this.owners.length);
    for (const [owner, { indices, values }] of vectors.entries()) {
      for (let at = 0; at < indices.length; at++) {
        const bucket = indices[at] as number;
        const slot = (starts[bucket] as number) - 1;
        starts[bucket] = slot;
        this.owners[slot] = owner;
        this.weights[slot] = values[at] as number;
      }
    }
  }

  private cosines({ indices, values }: Vector): Float64Array {
    const { starts, owners, weights } = this;
    const cosines = new Float64Array(this.exemplars.length);
    for (let at = 0; at < indices.length; at++) {
      const bucket = indices[at] as number;
      const value = values[at] as number;
      for (let slot = starts[bucket] as number, end = starts[bucket + 1] as number; slot < end; slot++) {
        const owner = owners[slot] as number;
        cosines[owner] = (cosines[owner] as number) + value * (weights[slot] as number);
      }
    }
    return cosines;
  }

  /** `except` leaves one exemplar out, for fitting on the exemplars themselves. */
  neighboursOf(vector: Vector, except?: Exemplar): Neighbours {
    const cosines = this.cosines(vector);
    const best = SIGNALS.map(() => new Float64Array(NEAREST_PER_CLASS));
    let nearest: Verdict['nearest'] = null;
    for (let at = 0; at < cosines.length; at++) {
      const similarity = cosines[at] as number;
      const exemplar = this.exemplars[at] as Exemplar;
      const kept = best[this.classes[at] as number] as Float64Array;
      if (similarity <= (kept[0] as number) || exemplar === except) continue;
      kept[0] = similarity;
      kept.sort();
      // A tie goes to the later exemplar, and the user's own come last.
      if (similarity >= (nearest?.similarity ?? 0)) nearest = { ...exemplar, similarity };
    }
    return {
      similarity: bySignal((_, at) => (best[at] as Float64Array).reduce((a, b) => a + b) / NEAREST_PER_CLASS),
      nearest,
    };
  }
}
