import { mean } from 'simple-statistics';
import { seededRandom } from '../base/random.ts';
import { isRarePermutation, rarityEstimateCost, type Statistic, shuffle } from './rare-permutations.ts';
import { EPSILON } from './sample-stats.ts';

const SEED = 1;
const MIN_SHUFFLES = 2400;
const MIN_EXCEEDANCES = 4;
/** A longer series is shuffled in blocks, which bounds the time and loses almost no power. */
const MAX_SHUFFLED_VALUES = 250;

export function shuffleBlockSize(count: number): number {
  return Math.ceil(count / MAX_SHUFFLED_VALUES);
}

/** The mean of each block. Blocks must be the same size to be exchangeable, so the oldest values may be dropped. */
export function blockMeans(values: number[], size: number): number[] {
  const left = values.length % size;
  return Array.from({ length: (values.length - left) / size }, (_, at) =>
    mean(values.slice(left + at * size, left + (at + 1) * size)),
  );
}

/**
 * Whether at most a fraction `alpha` of all permutations give a statistic as large as the observed one, or as `reached`
 * if that is given. This assumes no distribution, whereas a t-test on a few skewed sessions can exceed its stated error
 * rate several times over. It stops early once enough shuffles reach the observed value. The number of shuffles needed
 * grows with 1 / `alpha`, and so with the number of tests in a report. When that would be too slow, the fraction is
 * estimated instead.
 */
export function passesPermutationTest(
  values: number[],
  statistic: Statistic,
  alpha: number,
  reached?: number,
): boolean {
  const order = Float64Array.from(values);
  const observed = (reached ?? statistic(order)) - EPSILON;
  const random = seededRandom(SEED);
  const maxExceedances = Math.max(MIN_EXCEEDANCES, Math.floor(alpha * MIN_SHUFFLES));
  const needed = maxExceedances / alpha;
  const isEstimated = needed > MIN_SHUFFLES + rarityEstimateCost(values.length, alpha);
  let exceedances = 0;
  for (let shuffles = 1; shuffles < (isEstimated ? MIN_SHUFFLES : needed) && exceedances < maxExceedances; shuffles++)
    if (statistic(shuffle(order, random)) >= observed) exceedances++;
  return (
    exceedances < maxExceedances && (!isEstimated || isRarePermutation(values, statistic, observed, alpha, random))
  );
}

/** A one-sided permutation test of whether `after` differs from `before` in `direction`. */
export function differsInDirection(before: number[], after: number[], direction: number, alpha: number): boolean {
  // The smaller sample must keep enough blocks for a small p-value to be possible.
  const size = Math.min(
    shuffleBlockSize(before.length + after.length),
    Math.ceil(Math.min(before.length, after.length) / 20),
  );
  const later = blockMeans(after, size);
  const sumOfLater = (order: Float64Array): number =>
    direction * order.subarray(0, later.length).reduce((sum, value) => sum + value, 0);
  return passesPermutationTest([...later, ...blockMeans(before, size)], sumOfLater, alpha);
}
