export const EMBEDDERS = ['builtin', 'openai'] as const;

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
  /** What the cosine has above `floor` grows with the intent's word count to this power. The two above are for a usual length. */
  lengthExponent: number;
  floor: number;
}

export interface Embedder {
  /** Changes whenever the vectors would, because cached vectors are found by it. */
  id: string;
  /** One vector a text, in order. */
  embed(texts: string[]): Promise<Vector[]>;
}

export interface ScaledEmbedder extends Embedder {
  scale(): Promise<CosineScale>;
  /** Redacts, for an embedder that sends text away. It comes before any cut, which could leave half of a secret. */
  screen?(texts: string[]): Promise<string[]>;
}

export const ZERO_VECTOR: Vector = { indices: new Uint32Array(), values: new Float32Array() };

const indicesByLength = new Map<number, Uint32Array>();

/** A vector with all of its entries. Those of one length share their list of indices. */
export function denseVector(values: Float32Array): Vector {
  const indices = indicesByLength.get(values.length) ?? Uint32Array.from(values.keys());
  indicesByLength.set(values.length, indices);
  return { indices, values };
}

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
