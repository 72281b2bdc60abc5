import { sampleSkewness } from 'simple-statistics';
import { criticalT } from './distributions.ts';
import { isConstant, spreadOf } from './spread.ts';

/**
 * How far to the side `direction` of the history's mean the mean of `count` new values strays with probability
 * `alpha`. Where the history has its long tail on that side, the t interval is widened by the Cornish-Fisher term.
 */
export function predictionMargin(
  history: number[],
  areShares: boolean,
  count: number,
  direction: number,
  alpha: number,
): number {
  const { n, variance } = spreadOf(history, areShares);
  const t = criticalT(alpha, n - 1);
  const skew = isConstant(history) ? 0 : Math.max(0, direction * sampleSkewness(history));
  // The new mean has that tail, and a history that happened to miss it looks both better and steadier than it is.
  const widening = (skew * Math.max(1 / Math.sqrt(count), 1 / Math.sqrt(n)) * (t * t - 1)) / 6;
  return (t + widening) * Math.sqrt(variance * (1 / count + 1 / n));
}
