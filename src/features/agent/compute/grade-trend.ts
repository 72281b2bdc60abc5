import { compareSamples, type Sample, type TestedDifference } from '../../../analysis/difference.ts';
import { FITNESS_MEASURE } from '../../../analysis/measures.ts';
import { formatLocalDate } from '../../../analysis/window.ts';
import { meanOfKnown, round } from '../../../base/numbers.ts';
import { byDimension, type GradeDimension } from '../../../scoring/grade.ts';
import type { Episode } from './episodes.ts';

const MAX_SESSIONS_PER_HALF = 20;
const SIGNIFICANCE_LEVEL = 0.025;

/** Compares the newest sessions with the same number of earlier ones. */
export interface GradeTrend extends Omit<TestedDifference, 'sessions_needed'> {
  /** Null if no session is graded. The figures are then based on fitness. */
  judge: string | null;
  sessions: { before: number; after: number };
  /** Oldest first. */
  values: number[];
  until: string;
  dimensions: Record<GradeDimension, { before: number | null; after: number | null }> | null;
}

/** Judges use different scales, so this uses only grades from the judge of the newest graded session. */
export function computeGradeTrend(episodes: Episode[]): GradeTrend | null {
  const judge = episodes.findLast(({ graded }) => graded)?.graded?.judge;
  const series = episodes.filter(({ graded }) => graded?.judge === judge).slice(-2 * MAX_SESSIONS_PER_HALF);
  const newest = series.at(-1);
  if (!newest) return null;
  const half = Math.floor(series.length / 2);
  const [before, after] = [series.slice(0, half), series.slice(half)];
  const rewardsOf = (some: Episode[]): number[] => some.map(({ reward }) => reward);
  const sampleOf = (some: Episode[]): Sample => ({ values: rewardsOf(some), sessions: some.length });
  const meanOf = (some: Episode[], dimension: GradeDimension): number | null =>
    round(meanOfKnown(some.map(({ graded }) => graded?.grade[dimension].score ?? null)));
  const { sessions_needed: _needed, ...difference } = compareSamples(
    [sampleOf(before), sampleOf(after)],
    FITNESS_MEASURE,
    SIGNIFICANCE_LEVEL,
  );
  return {
    judge: judge ?? null,
    sessions: { before: before.length, after: after.length },
    ...difference,
    values: rewardsOf(series),
    until: formatLocalDate(newest.time),
    dimensions:
      judge === undefined
        ? null
        : byDimension((each) => ({ before: meanOf(before, each), after: meanOf(after, each) })),
  };
}
