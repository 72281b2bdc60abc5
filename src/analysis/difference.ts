import { mean } from 'simple-statistics';
import { round, roundSignificant } from '../base/numbers.ts';
import { criticalZ } from '../statistics/distributions.ts';
import { differsInDirection } from '../statistics/permutation-test.ts';
import { computeSampleStats, type SampleStats } from '../statistics/sample-stats.ts';
import { welchTest } from '../statistics/welch.ts';
import type { MeasureInfo } from './measures.ts';
import { toReportedChange, UNIT_SCALES } from './units.ts';

export const MIN_SESSIONS_PER_SIDE = 5;
/**
 * "No real change" needs the confidence interval to lie within this many times the smallest effect. If the interval
 * excludes zero, it must lie within the smallest effect itself.
 */
const NO_CHANGE_MARGIN_FACTOR = 2;

export interface TestedDifference {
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

function extraSessionsNeeded(
  before: number,
  after: number,
  sizes: [number, number],
): TestedDifference['sessions_needed'] {
  const more = (wanted: number, has: number): number =>
    Math.max(0, Math.ceil(Math.max(MIN_SESSIONS_PER_SIDE, wanted)) - has);
  const earlier = more(before, sizes[0]);
  const later = Math.max(more(after, sizes[1]), earlier === 0 ? 1 : 0);
  return { before: earlier, after: later, total: earlier + later };
}

/** The sample sizes that reduce the standard error to `error`. A side that is already large enough keeps its size. */
function sampleSizesForError(before: SampleStats, after: SampleStats, error: number): [before: number, after: number] {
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
export function compareSamples(
  earlier: number[],
  later: number[],
  { unit, better }: MeasureInfo,
  alpha: number,
): TestedDifference {
  const { from, smallestEffect } = UNIT_SCALES[unit];
  const sizes: [number, number] = [earlier.length, later.length];
  const [meanBefore = null, meanAfter = null] = [earlier, later].map((values) =>
    values.length === 0 ? null : mean(values),
  );
  const reported = (change: number): number => round(toReportedChange(change, unit), 6);
  const untested: TestedDifference = {
    before: meanBefore === null ? null : round(from(meanBefore), 6),
    after: meanAfter === null ? null : round(from(meanAfter), 6),
    difference: meanBefore === null || meanAfter === null ? null : reported(meanAfter - meanBefore),
    interval: null,
    p_value: null,
    verdict: 'too_early',
    sessions_needed: extraSessionsNeeded(0, 0, sizes),
  };
  if (Math.min(...sizes) < 2) return untested;

  const [before, after] = [computeSampleStats(earlier, unit === 'share'), computeSampleStats(later, unit === 'share')];
  const { difference, interval, pValue } = welchTest(before, after);
  const tested: TestedDifference = {
    ...untested,
    interval: [reported(interval[0]), reported(interval[1])],
    p_value: roundSignificant(pValue),
    sessions_needed: null,
  };
  const [size, direction] = [Math.abs(difference), Math.sign(difference)];
  const isLarge = size >= smallestEffect;
  const margin = (interval[0] * interval[1] > 0 ? 1 : NO_CHANGE_MARGIN_FACTOR) * smallestEffect;
  if (Math.min(...sizes) >= MIN_SESSIONS_PER_SIDE) {
    if (isLarge && pValue / 2 < alpha && differsInDirection(earlier, later, direction, alpha))
      return { ...tested, verdict: direction === better ? 'better' : 'worse' };
    if (!isLarge && interval.every((end) => Math.abs(end) < margin)) return { ...tested, verdict: 'no_real_change' };
  }
  const error = isLarge ? size / criticalZ(alpha) : (margin - size) / criticalZ(0.025);
  return { ...tested, sessions_needed: extraSessionsNeeded(...sampleSizesForError(before, after, error), sizes) };
}
