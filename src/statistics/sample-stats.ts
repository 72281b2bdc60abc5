import { mean, sampleVariance } from 'simple-statistics';

/** Equal values still differ by what rounding leaves. */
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
 * Of two or more values. A share that was 0 every time, or 1, is not known to stay there: it gets the variance that
 * one more value at the other end would give it.
 */
export function sampleStatsOf(values: number[], areShares: boolean): SampleStats {
  const n = values.length;
  if (!isConstant(values)) return { n, mean: mean(values), variance: sampleVariance(values) };
  const value = values[0] as number;
  return { n, mean: value, variance: areShares && (value === 0 || value === 1) ? 1 / (n + 1) : 0 };
}
