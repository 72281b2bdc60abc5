import { mean, sumNthPowerDeviations } from 'simple-statistics';
import { total } from '../base/numbers.ts';
import type { SampleStats } from './sample-stats.ts';
import { type WelchResult, welchTest } from './welch.ts';

/** Values that are alike but for one thing, which some have and the others lack. Neither list is empty. */
export interface Stratum {
  having: number[];
  lacking: number[];
}

export interface StratifiedDifference {
  /** Both means give each stratum the same weight, so that they differ by the estimate. */
  having: number;
  lacking: number;
  /** Null where a side has no two values in one stratum, so that its spread is unknown. */
  test: WelchResult | null;
}

/**
 * The mean difference within strata, each weighted by its precision, which is what a regression with one term for each
 * stratum gives. Each side has its own variance, as in Welch's test, but no less than that of both together: rewards
 * have a long lower tail, and a small side that missed it looks both better and steadier than it is.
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
    // The plain sample that has the same mean, standard error and degrees of freedom.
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
