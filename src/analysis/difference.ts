import { mean } from 'simple-statistics';
import { round, roundSignificant } from '../base/numbers.ts';
import { varianceInflation } from '../statistics/autocorrelation.ts';
import { criticalT, criticalZ } from '../statistics/distributions.ts';
import { dependsOnShortRun, MIN_LASTING_VALUES } from '../statistics/duration.ts';
import { differsInDirection } from '../statistics/permutation-test.ts';
import { computeSampleStats, type SampleStats } from '../statistics/sample-stats.ts';
import { welchTest } from '../statistics/welch.ts';
import type { MeasureInfo } from './measures.ts';
import { toReportedChange, UNIT_SCALES } from './units.ts';

export const MIN_DAYS_PER_SIDE: number = MIN_LASTING_VALUES;
/**
 * "No real change" needs the confidence interval to lie within this many times the smallest effect. If the interval
 * excludes zero, it must lie within the smallest effect itself.
 */
const NO_CHANGE_MARGIN_FACTOR = 2;

export interface TestedDifference {
  /** Means over tasks; for costs, geometric means over sessions. */
  before: number | null;
  after: number | null;
  /** For costs, the relative change: 0.2 means 20% more. */
  difference: number | null;
  /** The 95% confidence interval. Null if a side has work on fewer than two days. */
  interval: [number, number] | null;
  p_value: number | null;
  verdict: 'better' | 'worse' | 'no_real_change' | 'too_early' | 'not_recorded';
  /**
   * For `too_early`: roughly how many more sessions each side needs, if the difference, the variance and the sessions
   * per day stay the same.
   */
  sessions_needed: { before: number; after: number; total: number } | null;
}

/** One side of a comparison: a value for each day, oldest first and on the unit's scale. */
export interface Sample {
  values: number[];
  sessions: number;
}

function extraSessionsNeeded(days: [number, number], samples: [Sample, Sample]): TestedDifference['sessions_needed'] {
  const more = (wanted: number, { values, sessions }: Sample): number => {
    const extraDays = Math.max(0, Math.ceil(Math.max(MIN_DAYS_PER_SIDE, wanted)) - values.length);
    return Math.ceil(sessions === 0 ? extraDays : (extraDays * sessions) / values.length);
  };
  const before = more(days[0], samples[0]);
  const after = Math.max(more(days[1], samples[1]), before === 0 ? 1 : 0);
  return { before, after, total: before + after };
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

/** Spreads each side's values further from its mean, by as much as related days make that mean less certain. */
function widenForAutocorrelation(before: number[], after: number[]): [before: number[], after: number[]] {
  const residualsOf = (values: number[], centre: number = mean(values)): number[] =>
    values.map((each) => each - centre);
  const factor = Math.sqrt(varianceInflation([...residualsOf(before), ...residualsOf(after)]));
  const widen = (values: number[], centre: number = mean(values)): number[] =>
    values.map((each) => each + (factor - 1) * (each - centre));
  return [widen(before), widen(after)];
}

/** The 95% interval of one sample's mean. Null with fewer than two values. */
export function meanInterval({ values }: Sample): [low: number, high: number] | null {
  if (values.length < 2) return null;
  const { n, mean: centre, variance } = computeSampleStats(values, false);
  const inflation = varianceInflation(values.map((each) => each - centre));
  const margin = criticalT(0.025, n - 1) * Math.sqrt((inflation * variance) / n);
  return [centre - margin, centre + margin];
}

/** `alpha` is the allowed rate of false "worse" verdicts. */
export function compareSamples(
  samples: [before: Sample, after: Sample],
  { unit, better }: MeasureInfo,
  alpha: number,
): TestedDifference {
  const { from, smallestEffect } = UNIT_SCALES[unit];
  const fewestDays = Math.min(...samples.map(({ values }) => values.length));
  const [meanBefore = null, meanAfter = null] = samples.map(({ values }) => (values.length > 0 ? mean(values) : null));
  const reported = (change: number): number => round(toReportedChange(change, unit), 6);
  const untested: TestedDifference = {
    before: meanBefore === null ? null : round(from(meanBefore), 6),
    after: meanAfter === null ? null : round(from(meanAfter), 6),
    difference: meanBefore === null || meanAfter === null ? null : reported(meanAfter - meanBefore),
    interval: null,
    p_value: null,
    verdict: 'too_early',
    sessions_needed: extraSessionsNeeded([0, 0], samples),
  };
  if (fewestDays < 2) return untested;

  const [earlier, later] = widenForAutocorrelation(samples[0].values, samples[1].values);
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
  if (fewestDays >= MIN_DAYS_PER_SIDE) {
    const isReal =
      isLarge &&
      pValue / 2 < alpha &&
      !dependsOnShortRun(samples[0].values, samples[1].values) &&
      differsInDirection(earlier, later, direction, alpha);
    if (isReal) return { ...tested, verdict: direction === better ? 'better' : 'worse' };
    if (!isLarge && interval.every((end) => Math.abs(end) < margin)) return { ...tested, verdict: 'no_real_change' };
  }
  const error = isLarge ? size / criticalZ(alpha) : (margin - size) / criticalZ(0.025);
  return { ...tested, sessions_needed: extraSessionsNeeded(sampleSizesForError(before, after, error), samples) };
}
