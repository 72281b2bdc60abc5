import { mean, sumNthPowerDeviations } from 'simple-statistics';
import { total } from '../base/numbers.ts';
import type { SampleStats } from './sample-stats.ts';
import { type WelchResult, welchTest } from './welch.ts';

/** Comparable values, split by whether they have the property being tested. Neither list is empty. */
export interface Stratum {
  having: number[];
  lacking: number[];
}

export interface StratifiedDifference {
  /** Both means use the same stratum weights, so their difference is the estimate. */
  having: number;
  lacking: number;
  /** Null if a side has only one value in every stratum, so that its variance is unknown. */
  test: WelchResult | null;
}

/**
 * The precision-weighted mean difference within strata, which equals a regression with one term per stratum. Each side
 * has its own variance, as in Welch's test, but never less than the pooled variance. Rewards have a long lower tail,
 * and a small sample that misses it overestimates the mean and underestimates the variance.
 */
export function stratifiedDifference(strata: Stratum[]): StratifiedDifference {
  const precisions = strata.map(({ having, lacking }) => 1 / (1 / having.length + 1 / lacking.length));
  const sum = total(precisions);
  const degreesOf = (cells: number[][]): number => total(cells.map((values) => values.length - 1));
  const varianceOf = (cells: number[][]): number =>
    total(cells.map((values) => sumNthPowerDeviations(values, 2))) / degreesOf(cells);
  const pooled = varianceOf(strata.flatMap(({ having, lacking }) => [having, lacking]));
  const sideOf = (side: keyof Stratum): SampleStats => {
    const cells = strata.map((stratum, at) => ({ values: stratum[side], weight: (precisions[at] ?? 0) / sum }));
    const samples = cells.map(({ values }) => values);
    const variance = Math.max(pooled, varianceOf(samples));
    const varianceOfMean = variance * total(cells.map(({ values, weight }) => weight ** 2 / values.length));
    // An equivalent unstratified sample, with the same mean, standard error and degrees of freedom.
    const n = degreesOf(samples) + 1;
    return { n, mean: total(cells.map(({ values, weight }) => weight * mean(values))), variance: n * varianceOfMean };
  };
  const [having, lacking] = [sideOf('having'), sideOf('lacking')];
  return {
    having: having.mean,
    lacking: lacking.mean,
    test: Math.min(having.n, lacking.n) < 2 ? null : welchTest(lacking, having),
  };
}
