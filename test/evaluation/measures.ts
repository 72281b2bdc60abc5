import { sampleCorrelation } from 'simple-statistics';

export function precisionAndRecall(pairs: [predicted: boolean, actual: boolean][]) {
  const hits = pairs.filter(([predicted, actual]) => predicted && actual).length;
  const predicted = pairs.filter(([each]) => each).length;
  const actual = pairs.filter(([, each]) => each).length;
  return {
    precision: hits / (predicted || 1),
    recall: hits / (actual || 1),
    f1: (2 * hits) / (predicted + actual || 1),
  };
}

/** Ties share their mean rank: a sixth of all tasks have no tool call. */
function ranks(values: number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b);
  return values.map((value) => (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2);
}

export function rankCorrelation(a: number[], b: number[]): number {
  return sampleCorrelation(ranks(a), ranks(b));
}

/** The chance that a value from `lower` is below one from `higher`. */
export function auc(lower: number[], higher: number[]): number {
  let below = 0;
  for (const low of lower) for (const high of higher) below += low < high ? 1 : low === high ? 0.5 : 0;
  return below / (lower.length * higher.length);
}

export function argMax<T>(candidates: T[], merit: (candidate: T) => number): T {
  const merits = candidates.map(merit);
  return candidates[merits.indexOf(Math.max(...merits))];
}

export function range(from: number, to: number, step: number): number[] {
  return Array.from({ length: Math.round((to - from) / step) + 1 }, (_, at) => Number((from + at * step).toFixed(4)));
}
