import { total } from '../base/numbers.ts';
import { EPSILON } from './sample-stats.ts';

/** Fitting a change to `n` values lowers the autocorrelation of what is left by about this much, divided by `n`. */
const BIAS_TIMES_COUNT = 3;
/** Correlation between neighbours alone would make this 2, but work that spans days also relates values further apart. */
const INFLATION_PER_AUTOCORRELATION = 3;

/**
 * How many times more a mean of these values varies than it would if they were independent. `residuals` are the values
 * in order of time, less the fitted change.
 */
export function varianceInflation(residuals: number[]): number {
  const squares = total(residuals.map((value) => value ** 2));
  if (squares < EPSILON) return 1;
  const autocorrelation = total(residuals.map((value, at) => value * (residuals[at - 1] ?? 0))) / squares;
  return 1 + INFLATION_PER_AUTOCORRELATION * Math.max(0, autocorrelation + BIAS_TIMES_COUNT / residuals.length);
}
