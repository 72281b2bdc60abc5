import { criticalT, twoSidedTTestPValue } from './distributions.ts';
import { EPSILON, type SampleStats } from './sample-stats.ts';

export interface WelchResult {
  /** The mean of `after` minus the mean of `before`. */
  difference: number;
  /** The 95% confidence interval. */
  interval: [low: number, high: number];
  /** Two-sided. */
  pValue: number;
}

export function welchTest(before: SampleStats, after: SampleStats): WelchResult {
  const difference = after.mean - before.mean;
  const [a, b] = [before.variance / before.n, after.variance / after.n];
  if (a + b === 0)
    return { difference, interval: [difference, difference], pValue: Math.abs(difference) < EPSILON ? 1 : 0 };
  const degrees = (a + b) ** 2 / (a ** 2 / (before.n - 1) + b ** 2 / (after.n - 1));
  const error = Math.sqrt(a + b);
  const margin = criticalT(0.025, degrees) * error;
  return {
    difference,
    interval: [difference - margin, difference + margin],
    pValue: twoSidedTTestPValue(difference / error, degrees),
  };
}
