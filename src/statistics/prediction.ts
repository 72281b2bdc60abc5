import { sampleSkewness, sampleVariance } from 'simple-statistics';
import { clamp } from '../base/numbers.ts';
import { criticalT } from './distributions.ts';
import { computeSampleStats, isConstant } from './sample-stats.ts';

/** Without this cap, a few very bad new values would widen the margin enough to pass. */
const MAX_VARIANCE_RATIO = 3;
/** The history is taken to be clustered like the new values, but these can be one unusually large cluster. */
const MAX_HISTORY_DESIGN_EFFECT = 2;

/**
 * The one-sided prediction margin: with probability `alpha`, the mean of the new values is further than this from the
 * history's mean in `direction`. If the history is skewed that way, a Cornish-Fisher term widens the t interval.
 * `designEffect` is how many times more the new values' mean varies than that of independent values would.
 */
export function predictionMargin(
  history: number[],
  newValues: number[],
  areShares: boolean,
  direction: number,
  alpha: number,
  designEffect: number = 1,
): number {
  const { n, variance } = computeSampleStats(history, areShares);
  const count = Math.max(1, newValues.length);
  const t = criticalT(alpha, n - 1);
  const skew = isConstant(history) ? 0 : Math.max(0, direction * sampleSkewness(history));
  const widening = (skew * (t * t - 1)) / (6 * Math.sqrt(Math.min(count, n)));
  // A history that happens to miss the tail underestimates the variance. Pooling it with the new values corrects that.
  const pooled = count < 2 ? 0 : ((n - 1) * variance + (count - 1) * sampleVariance(newValues)) / (n + count - 2);
  return (
    (t + widening) *
    Math.sqrt(
      clamp(pooled, variance, MAX_VARIANCE_RATIO * variance) *
        (designEffect / count + Math.min(designEffect, MAX_HISTORY_DESIGN_EFFECT) / n),
    )
  );
}
