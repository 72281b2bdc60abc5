import { mean } from 'simple-statistics';
import { seededRandom } from '../base/random.ts';
import { costOfEstimate, isRarePermutation, type Statistic, shuffle } from './rare-permutations.ts';
import { EPSILON } from './sample-stats.ts';

const SEED = 1;
const MIN_SHUFFLES = 2400;
const MIN_EXCEEDANCES = 4;
/** A longer series is shuffled in blocks, which bounds the time and loses next to no power. */
const MAX_SHUFFLED_VALUES = 250;

export function blockSizeFor(count: number): number {
  return Math.ceil(count / MAX_SHUFFLED_VALUES);
}

/** The means of consecutive blocks. They must be of one size to be exchangeable, so the oldest few values may be left. */
export function blockMeans(values: number[], size: number): number[] {
  const left = values.length % size;
  return Array.from({ length: (values.length - left) / size }, (_, at) =>
    mean(values.slice(left + at * size, left + (at + 1) * size)),
  );
}

/**
 * A permutation test: whether at most the share `alpha` of all orders give as large a statistic as this order does.
 * It assumes no distribution, where a t-test on a few skewed sessions can be wrong several times as often as it says.
 * It stops once enough rivals are found, which for an ordinary order is soon. The shuffles that a rare order needs
 * grow with 1 / `alpha`, and so with the number of tests in a report, so past a point its share is estimated instead.
 */
export function passesPermutationTest(values: number[], statistic: Statistic, alpha: number): boolean {
  const order = Float64Array.from(values);
  const observed = statistic(order) - EPSILON;
  const random = seededRandom(SEED);
  const maxExceedances = Math.max(MIN_EXCEEDANCES, Math.floor(alpha * MIN_SHUFFLES));
  const needed = maxExceedances / alpha;
  const isEstimated = needed > MIN_SHUFFLES + costOfEstimate(values.length, alpha);
  let exceedances = 0;
  for (let shuffles = 1; shuffles < (isEstimated ? MIN_SHUFFLES : needed) && exceedances < maxExceedances; shuffles++)
    if (statistic(shuffle(order, random)) >= observed) exceedances++;
  return (
    exceedances < maxExceedances && (!isEstimated || isRarePermutation(values, statistic, observed, alpha, random))
  );
}

/** Whether `after` lies further to the side `direction` than chance would put as many of all the values. */
export function differsSignificantly(before: number[], after: number[], direction: number, alpha: number): boolean {
  // A small side keeps enough blocks for a rare order to exist.
  const size = Math.min(
    blockSizeFor(before.length + after.length),
    Math.ceil(Math.min(before.length, after.length) / 20),
  );
  const later = blockMeans(after, size);
  const sumOfLater = (order: Float64Array): number =>
    direction * order.subarray(0, later.length).reduce((sum, value) => sum + value, 0);
  return passesPermutationTest([...later, ...blockMeans(before, size)], sumOfLater, alpha);
}
