import { round } from '../base/numbers.ts';
import { excerpt } from '../base/one-line.ts';
import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import type { Vector } from '../embedding/embedder.ts';
import { VectorIndex } from '../embedding/vector-index.ts';
import { type Exemplar, MAX_STORED_MESSAGE_CHARS } from './signal.ts';

export interface NearestExemplar extends Exemplar {
  similarity: number;
}

/**
 * Finds an exemplar to show next to a verdict. The classifier is trained on the exemplars but does not search them: as
 * a feature, their similarity takes a third of its run time and adds no accuracy.
 */
export class ExemplarIndex {
  private readonly exemplars: Exemplar[];
  private readonly index: VectorIndex;
  private readonly embedder: BuiltinEmbedder;

  constructor(exemplars: Exemplar[], vectors: Vector[], embedder: BuiltinEmbedder) {
    this.exemplars = exemplars;
    this.index = new VectorIndex(vectors);
    this.embedder = embedder;
  }

  /** Returns null if the text shares no n-gram with any exemplar. */
  nearestTo(text: string): NearestExemplar | null {
    const cosines = this.index.cosines(this.embedder.embedText(excerpt(text, MAX_STORED_MESSAGE_CHARS)));
    const best = cosines.reduce((a, b) => Math.max(a, b), 0);
    // The later exemplar wins a tie, because the user's exemplars come last.
    const exemplar = this.exemplars[cosines.lastIndexOf(best)];
    return exemplar && best > 0 ? { ...exemplar, similarity: round(best) } : null;
  }
}
