export function knownValues(values: (number | null)[]): number[] {
  return values.filter((value) => value !== null);
}

export function total(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

/** Returns null, not zero, if no value is known. */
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

/** Includes both `from` and `to`. */
export function inclusiveRange(from: number, to: number, step: number): number[] {
  return Array.from({ length: Math.round((to - from) / step) + 1 }, (_, at) => round(from + at * step));
}

/** The first candidate wins a tie. `candidates` must not be empty. */
export function argMax<Item>(candidates: readonly Item[], scoreOf: (candidate: Item) => number): Item {
  const scores = candidates.map(scoreOf);
  return candidates[scores.indexOf(Math.max(...scores))] as Item;
}

/** Rounds to significant digits, so that a very small p-value does not become zero. */
export function roundSignificant(value: number): number {
  return Number(value.toPrecision(6));
}
