export const EMBEDDER_NAMES = ['builtin', 'openai'] as const;

/** A sparse vector of unit length (or all zero), with its indices in ascending order. */
export interface Vector {
  indices: Uint32Array;
  values: Float32Array;
}

/** Cosine values differ widely between embedders, so each embedder provides its own scale. */
export interface CosineScale {
  /** The typical cosine between an intent and unrelated work. */
  unrelated: number;
  /** The median cosine between an intent and the work done for it. */
  matching: number;
  /**
   * The part of the cosine above `floor` grows with the intent's word count raised to this power. `unrelated` and
   * `matching` are for an intent of typical length.
   */
  lengthExponent: number;
  floor: number;
}

export interface Embedder {
  /** The cache key for vectors. It must change whenever the vectors would. */
  id: string;
  /** Returns one vector per text, in order. */
  embed(texts: string[]): Promise<Vector[]>;
}

export interface ScaledEmbedder extends Embedder {
  scale(): Promise<CosineScale>;
  /**
   * Redacts secrets, for embedders that send text to a server. Call it before truncating, which could leave half of a
   * secret undetected.
   */
  redact?(texts: string[]): Promise<string[]>;
}

export const ZERO_VECTOR: Vector = { indices: new Uint32Array(), values: new Float32Array() };

const denseIndicesByLength = new Map<number, Uint32Array>();

/** Dense vectors of the same length share one array of indices. */
export function denseVector(values: Float32Array): Vector {
  const indices = denseIndicesByLength.get(values.length) ?? Uint32Array.from(values.keys());
  denseIndicesByLength.set(values.length, indices);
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
