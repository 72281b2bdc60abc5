export function knownValues(values: (number | null)[]): number[] {
  return values.filter((value) => value !== null);
}

export function total(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

/** Like `total(items.map(valueFor))`, without the array. */
export function sumOf<Item>(items: readonly Item[], valueFor: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += valueFor(item);
  return sum;
}

export function countOf<Item>(items: readonly Item[], test: (item: Item) => unknown): number {
  return sumOf(items, (item) => (test(item) ? 1 : 0));
}

/** Like `meanOfKnown(items.map(valueFor))`, without the arrays. */
export function meanOf<Item>(items: readonly Item[], valueFor: (item: Item) => number | null): number | null {
  let [sum, count] = [0, 0];
  for (const item of items) {
    const value = valueFor(item);
    if (value === null) continue;
    sum += value;
    count++;
  }
  return count === 0 ? null : sum / count;
}

/** Returns null, not zero, if no value is known. */
export function totalOfKnown(values: (number | null)[]): number | null {
  return values.some((value) => value !== null) ? sumOf(values, (value) => value ?? 0) : null;
}

export function meanOfKnown(values: (number | null)[]): number | null {
  return meanOf(values, (value) => value);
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
