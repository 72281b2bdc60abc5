/** A vector of unit length (or all zero), holding only its non-zero entries, in rising order of index. */
export interface Vector {
  indices: Uint32Array;
  values: Float32Array;
}

/** Cosines differ widely between embedders, so each says what its own mean. */
export interface CosineScale {
  /** The usual cosine of an intent and work that has nothing to do with it. */
  unrelated: number;
  /** The median cosine of an intent and its own work. */
  matching: number;
  /** The cosine grows with the intent's word count to this power. The two above are for an intent of usual length. */
  lengthExponent: number;
}

export interface Embedder {
  /** Changes whenever the vectors would, because cached vectors are found by it. */
  id: string;
  scale: CosineScale;
  /** One vector a text, in order. */
  embed(texts: string[]): Promise<Vector[]>;
}

export const ZERO_VECTOR: Vector = { indices: new Uint32Array(), values: new Float32Array() };

export function cosine(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0, j = 0; i < a.indices.length && j < b.indices.length; ) {
    const order = (a.indices[i] as number) - (b.indices[j] as number);
    if (order === 0) sum += (a.values[i] as number) * (b.values[j] as number);
    if (order <= 0) i++;
    if (order >= 0) j++;
  }
  return sum;
}

function unitVector(entries: Map<number, number>): Vector {
  const indices = Uint32Array.from(entries.keys()).sort();
  let squares = 0;
  for (const value of entries.values()) squares += value * value;
  const length = Math.sqrt(squares) || 1;
  return { indices, values: Float32Array.from(indices, (index) => (entries.get(index) ?? 0) / length) };
}

export function centroid(vectors: Vector[]): Vector {
  const sums = new Map<number, number>();
  for (const { indices, values } of vectors) {
    for (const [at, index] of indices.entries()) sums.set(index, (sums.get(index) ?? 0) + (values[at] as number));
  }
  return unitVector(sums);
}
