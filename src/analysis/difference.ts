import { mean } from 'simple-statistics';
import { round, roundSignificant } from '../base/numbers.ts';
import { criticalZ } from '../statistics/distributions.ts';
import { differsSignificantly } from '../statistics/permutation-test.ts';
import { type SampleStats, sampleStatsOf } from '../statistics/sample-stats.ts';
import { welchTest } from '../statistics/welch.ts';
import type { Quantity } from './measures.ts';
import { reportedChange, SCALES } from './units.ts';

export const MIN_SESSIONS_PER_SIDE = 5;
/**
 * "No real change" needs the confidence interval to lie within this many times the smallest effect. If the interval
 * excludes zero, it must lie within the smallest effect itself.
 */
const NO_CHANGE_MARGIN = 2;

export interface Difference {
  /** Means over sessions; for costs, geometric means. */
  before: number | null;
  after: number | null;
  /** For costs, the relative change: 0.2 means 20% more. */
  difference: number | null;
  /** The 95% confidence interval. Null if a side has fewer than two sessions. */
  interval: [number, number] | null;
  p_value: number | null;
  verdict: 'better' | 'worse' | 'no_real_change' | 'too_early' | 'not_recorded';
  /**
   * For `too_early`: roughly how many more sessions each side needs, if the difference and the variance stay the same.
   */
  sessions_needed: { before: number; after: number; total: number } | null;
}

function sessionsNeeded(before: number, after: number, sizes: [number, number]): Difference['sessions_needed'] {
  const more = (wanted: number, has: number): number =>
    Math.max(0, Math.ceil(Math.max(MIN_SESSIONS_PER_SIDE, wanted)) - has);
  const earlier = more(before, sizes[0]);
  const later = Math.max(more(after, sizes[1]), earlier === 0 ? 1 : 0);
  return { before: earlier, after: later, total: earlier + later };
}

/** The sample sizes that reduce the standard error to `error`. A side that is already large enough keeps its size. */
function sampleSizesFor(before: SampleStats, after: SampleStats, error: number): [before: number, after: number] {
  const balancedSize = (before.variance + after.variance) / error ** 2;
  const sizeGiven = (side: SampleStats, other: SampleStats): number =>
    side.variance / (error ** 2 - other.variance / other.n);
  // The user cannot add past sessions, so prefer growing only the later side, up to three times the balanced size.
  const laterAlone = sizeGiven(after, before);
  if (laterAlone >= 0 && laterAlone <= 3 * balancedSize) return [before.n, laterAlone];
  return after.n > balancedSize ? [sizeGiven(before, after), after.n] : [balancedSize, balancedSize];
}

/**
 * Compares two samples that have one value per session, on the unit's scale. `alpha` is the allowed rate of false
 * "worse" verdicts.
 */
export function differenceOf(
  earlier: number[],
  later: number[],
  { unit, better }: Quantity,
  alpha: number,
): Difference {
  const { from, smallestEffect } = SCALES[unit];
  const sizes: [number, number] = [earlier.length, later.length];
  const [meanBefore = null, meanAfter = null] = [earlier, later].map((values) =>
    values.length === 0 ? null : mean(values),
  );
  const reported = (change: number): number => round(reportedChange(change, unit), 6);
  const untested: Difference = {
    before: meanBefore === null ? null : round(from(meanBefore), 6),
    after: meanAfter === null ? null : round(from(meanAfter), 6),
    difference: meanBefore === null || meanAfter === null ? null : reported(meanAfter - meanBefore),
    interval: null,
    p_value: null,
    verdict: 'too_early',
    sessions_needed: sessionsNeeded(0, 0, sizes),
  };
  if (Math.min(...sizes) < 2) return untested;

  const [before, after] = [sampleStatsOf(earlier, unit === 'share'), sampleStatsOf(later, unit === 'share')];
  const { difference, interval, pValue } = welchTest(before, after);
  const tested: Difference = {
    ...untested,
    interval: [reported(interval[0]), reported(interval[1])],
    p_value: roundSignificant(pValue),
    sessions_needed: null,
  };
  const [size, direction] = [Math.abs(difference), Math.sign(difference)];
  const isLarge = size >= smallestEffect;
  const margin = (interval[0] * interval[1] > 0 ? 1 : NO_CHANGE_MARGIN) * smallestEffect;
  if (Math.min(...sizes) >= MIN_SESSIONS_PER_SIDE) {
    if (isLarge && pValue / 2 < alpha && differsSignificantly(earlier, later, direction, alpha))
      return { ...tested, verdict: direction === better ? 'better' : 'worse' };
    if (!isLarge && interval.every((end) => Math.abs(end) < margin)) return { ...tested, verdict: 'no_real_change' };
  }
  const error = isLarge ? size / criticalZ(alpha) : (margin - size) / criticalZ(0.025);
  return { ...tested, sessions_needed: sessionsNeeded(...sampleSizesFor(before, after, error), sizes) };
}
