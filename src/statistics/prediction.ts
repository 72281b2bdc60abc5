import { sampleSkewness, sampleVariance } from 'simple-statistics';
import { clamp } from '../base/numbers.ts';
import { criticalT } from './distributions.ts';
import { isConstant, sampleStatsOf } from './sample-stats.ts';

/** Without a cap, a few very bad new values would move the limit out of their own way. */
const MAX_VARIANCE_RATIO = 3;

/**
 * How far to the side `direction` of the history's mean the mean of the new values strays with probability `alpha`.
 * Where the history has its long tail on that side, the t interval is widened by the Cornish-Fisher term.
 */
export function predictionMargin(
  history: number[],
  newValues: number[],
  areShares: boolean,
  direction: number,
  alpha: number,
): number {
  const { n, variance } = sampleStatsOf(history, areShares);
  const count = Math.max(1, newValues.length);
  const t = criticalT(alpha, n - 1);
  const skew = isConstant(history) ? 0 : Math.max(0, direction * sampleSkewness(history));
  const widening = (skew * (t * t - 1)) / (6 * Math.sqrt(Math.min(count, n)));
  // A history that happened to miss the tail looks both better and steadier than it is. New values can show that.
  const pooled = count < 2 ? 0 : ((n - 1) * variance + (count - 1) * sampleVariance(newValues)) / (n + count - 2);
  return (t + widening) * Math.sqrt(clamp(pooled, variance, MAX_VARIANCE_RATIO * variance) * (1 / count + 1 / n));
}
