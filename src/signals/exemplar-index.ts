import { cosine, type Vector } from '../embedding/embedder.ts';
import { VectorIndex } from '../embedding/vector-index.ts';
import { bySignal, type Exemplar, SIGNALS, type Signal, type Verdict } from './signal.ts';

export interface Neighbours {
  /** For each class, the mean cosine of its nearest few exemplars. */
  similarity: Record<Signal, number>;
  nearest: Verdict['nearest'];
}

const NEAREST_PER_CLASS = 3;
/** N-grams that more exemplars have, such as "the", say little and would be three quarters of the work. */
const MOST_OWNERS = 60;

export class ExemplarIndex {
  private readonly exemplars: Exemplar[];
  private readonly vectors: Vector[];
  private readonly classes: Uint8Array;
  private readonly index: VectorIndex;

  constructor(exemplars: Exemplar[], vectors: Vector[]) {
    this.exemplars = exemplars;
    this.vectors = vectors;
    this.classes = Uint8Array.from(exemplars, ({ signal }) => SIGNALS.indexOf(signal));
    this.index = new VectorIndex(vectors);
  }

  neighboursOf(vector: Vector): Neighbours {
    const cosines = this.index.cosines(vector, MOST_OWNERS);
    // Each class's best cosines, in rising order.
    const best: number[] = new Array(SIGNALS.length * NEAREST_PER_CLASS).fill(0);
    let nearest = 0;
    for (let at = 0; at < cosines.length; at++) {
      const similarity = cosines[at] as number;
      // A tie goes to the later exemplar, and the user's own come last.
      if (similarity >= (cosines[nearest] as number)) nearest = at;
      let slot = (this.classes[at] as number) * NEAREST_PER_CLASS;
      if (similarity <= (best[slot] as number)) continue;
      for (const last = slot + NEAREST_PER_CLASS - 1; slot < last && (best[slot + 1] as number) < similarity; slot++) {
        best[slot] = best[slot + 1] as number;
      }
      best[slot] = similarity;
    }
    const meanOfBest = (at: number): number =>
      best.slice(at * NEAREST_PER_CLASS, (at + 1) * NEAREST_PER_CLASS).reduce((a, b) => a + b) / NEAREST_PER_CLASS;
    const similarity = cosines[nearest] ? cosine(vector, this.vectors[nearest] as Vector) : 0;
    return {
      similarity: bySignal((_, at) => meanOfBest(at)),
      nearest: similarity > 0 ? { ...(this.exemplars[nearest] as Exemplar), similarity } : null,
    };
  }
}
