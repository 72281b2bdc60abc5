import { groupBy } from '../base/group.ts';
import { round } from '../base/numbers.ts';
import { meanFitness } from '../scoring/score-task.ts';
import type { DriftContext } from './confounders.ts';
import { sessionsOf, type TaskInSession } from './distinct-tasks.ts';
import { significanceLevel } from './error-budget.ts';
import { comparableMeasure, HEADLINE_MEASURES, type Measure, type Observation, observationsOf } from './measures.ts';
import { filterByVersion, newestVersion, sharedVersion } from './scoring-versions.ts';
import { bySession, GROUPINGS, type Grouping, type SessionWork } from './session-work.ts';
import { MIN_TREND_SESSIONS, type Trend, trendOf } from './trend.ts';
import type { Window } from './window.ts';

export const LOOKBACK_SESSIONS = 20;
export const DEFAULT_GROUPINGS: readonly Grouping[] = ['project', 'agent', 'model'];

export interface Drift extends Trend {
  by: Grouping | 'all';
  group: string;
  /** The group's mean over its tasks in the window. */
  avg_fitness: number | null;
  /** True if the group contains all the work, so its trend is the same as the overall trend. */
  is_all_work: boolean;
}

/** A trend with the values that it was fitted to. */
export interface TrendSeries {
  drift: Drift;
  series: Observation[];
}

export interface Trends {
  /** Fitness comes first. */
  overall: TrendSeries[];
  groups: TrendSeries[];
}

export function allTrends({ overall, groups }: Trends): Drift[] {
  return [...overall, ...groups].map(({ drift }) => drift);
}

/** The sessions in the window. If there are too few, adds the latest sessions before it. */
function withLookback(history: TaskInSession[], current: TaskInSession[]): SessionWork[] {
  const sessions = new Set(current.map(({ session }) => session));
  if (sessions.size === 0 || sessions.size >= LOOKBACK_SESSIONS) return bySession(current);
  for (const { session } of history.toReversed()) if (sessions.size < LOOKBACK_SESSIONS) sessions.add(session);
  return bySession(history.filter(({ session }) => sessions.has(session)));
}

interface Group {
  facts: Pick<Drift, 'by' | 'group' | 'avg_fitness' | 'is_all_work'>;
  work: SessionWork[];
}

function groupOf(by: Drift['by'], group: string, history: TaskInSession[], window: Window): Group {
  const current = history.filter(({ time }) => time >= window.start);
  const avg_fitness = round(meanFitness(current.map(({ task }) => task)));
  const newest = newestVersion(current);
  const hasEnough = sessionsOf(filterByVersion(history, newest)).length >= MIN_TREND_SESSIONS;
  const version = hasEnough ? newest : sharedVersion([current], Number.POSITIVE_INFINITY);
  const work = withLookback(filterByVersion(history, version), filterByVersion(current, version));
  return { facts: { by, group, avg_fitness, is_all_work: by === 'all' }, work };
}

function isSameWork(a: SessionWork[], b: SessionWork[]): boolean {
  return (
    a.length === b.length &&
    a.every(({ session, tasks }, at) => session === b[at]?.session && tasks.length === b[at].tasks.length)
  );
}

function seriesOf({ work }: Group): { measure: Measure; series: Observation[] }[] {
  return HEADLINE_MEASURES.map((headline) => {
    const measure = comparableMeasure(headline, work);
    return { measure, series: observationsOf(work, measure) };
  });
}

/**
 * Fits a trend for each headline measure, overall and for each group that has work in the window. `history` is every
 * task up to the window's end, oldest first.
 */
export function driftOf(
  history: TaskInSession[],
  window: Window,
  groupings: readonly Grouping[],
  context: DriftContext,
): Trends {
  const all = groupOf('all', 'all', history, window);
  const overallSeries = seriesOf(all);
  const groups = groupings
    .flatMap((by) =>
      [...groupBy(history, GROUPINGS[by])]
        .flatMap(([name, tasks]) => (name === null ? [] : groupOf(by, name, tasks, window)))
        .filter(({ work }) => work.length > 0)
        // The order must not depend on how much of the older history was loaded.
        .sort((a, b) => b.work.length - a.work.length || (a.facts.group < b.facts.group ? -1 : 1)),
    )
    // A group that contains all the work reuses the overall trends, so it uses none of the false alarm budget.
    .map((group) => ({ facts: group.facts, measures: isSameWork(group.work, all.work) ? null : seriesOf(group) }));
  const others = [...overallSeries.slice(1), ...groups.flatMap(({ measures }) => measures ?? [])].filter(
    ({ series }) => series.length >= MIN_TREND_SESSIONS,
  ).length;
  const fitTrends = (facts: Group['facts'], measures: typeof overallSeries): TrendSeries[] =>
    measures.map(({ measure, series }) => {
      const alpha = significanceLevel(measure, facts.is_all_work, others);
      return { drift: { ...facts, ...trendOf(series, measure, alpha, window, context) }, series };
    });
  const overall = fitTrends(all.facts, overallSeries);
  return {
    overall,
    groups: groups.flatMap(({ facts, measures }) =>
      measures
        ? fitTrends(facts, measures)
        : overall.map(({ drift, series }) => ({ drift: { ...drift, ...facts, is_all_work: true }, series })),
    ),
  };
}
