import { sampleCorrelation } from 'simple-statistics';

/** Ties get their mean rank. Ties are common: a sixth of all tasks have no tool calls. */
function ranks(values: number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b);
  return values.map((value) => (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2);
}

export function rankCorrelation(a: number[], b: number[]): number {
  return sampleCorrelation(ranks(a), ranks(b));
}

/** The probability that a value from `lower` is below a value from `higher`. */
export function auc(lower: number[], higher: number[]): number {
  let below = 0;
  for (const low of lower) for (const high of higher) below += low < high ? 1 : low === high ? 0.5 : 0;
  return below / (lower.length * higher.length);
}
