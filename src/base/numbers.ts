/** The values that the log recorded. */
export function knownValues(values: (number | null)[]): number[] {
  return values.filter((value) => value !== null);
}

export function total(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

/** Unknown is never zero: with nothing recorded, the sum is unknown too. */
export function totalOfKnown(values: (number | null)[]): number | null {
  const recorded = knownValues(values);
  return recorded.length === 0 ? null : total(recorded);
}

export function meanOfKnown(values: (number | null)[]): number | null {
  const recorded = knownValues(values);
  return recorded.length === 0 ? null : total(recorded) / recorded.length;
}

export function round(value: number, digits?: number): number;
export function round(value: number | null, digits?: number): number | null;
export function round(value: number | null, digits: number = 4): number | null {
  return value === null ? null : Math.round(value * 10 ** digits) / 10 ** digits;
}

export function shareOf(part: number | null, whole: number | null, digits?: number): number | null {
  return part === null || !whole ? null : round(part / whole, digits);
}

export function clamp(value: number, low: number = 0, high: number = 1): number {
  return Math.min(high, Math.max(low, value));
}

/** From `from` to `to`, both included. */
export function range(from: number, to: number, step: number): number[] {
  return Array.from({ length: Math.round((to - from) / step) + 1 }, (_, at) => round(from + at * step));
}

/** The first of the best. There has to be a candidate. */
export function argMax<Item>(candidates: readonly Item[], scoreOf: (candidate: Item) => number): Item {
  const scores = candidates.map(scoreOf);
  return candidates[scores.indexOf(Math.max(...scores))] as Item;
}

/** For a p-value, whose size matters however small it is. */
export function roundSignificant(value: number): number {
  return Number(value.toPrecision(6));
}
