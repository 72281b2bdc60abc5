import { mean, sampleVariance } from 'simple-statistics';

/** The tolerance for floating-point rounding errors. */
export const EPSILON = 1e-9;

export interface SampleStats {
  n: number;
  mean: number;
  variance: number;
}

export function isConstant(values: number[]): boolean {
  return values.every((value) => Math.abs(value - (values[0] as number)) < EPSILON);
}

/**
 * Needs two or more values. A proportion that was always 0 or always 1 may still vary, so it gets the variance that it
 * would have after one more value at the opposite end.
 */
export function computeSampleStats(values: number[], areShares: boolean): SampleStats {
  const n = values.length;
  if (!isConstant(values)) return { n, mean: mean(values), variance: sampleVariance(values) };
  const value = values[0] as number;
  return { n, mean: value, variance: areShares && (value === 0 || value === 1) ? 1 / (n + 1) : 0 };
}
