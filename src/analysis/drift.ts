import { groupBy } from '../base/group.ts';
import { round } from '../base/numbers.ts';
import { meanFitness } from '../scoring/score-task.ts';
import type { DriftContext } from './confounders.ts';
import { distinctSessions, type TaskInSession } from './distinct-tasks.ts';
import { significanceLevel } from './error-budget.ts';
import {
  comparableMeasure,
  HEADLINE_MEASURES,
  type Measure,
  type MeasuredSession,
  measureSessions,
} from './measures.ts';
import { filterByVersion, newestVersion, pickSharedVersion } from './scoring-versions.ts';
import { GROUP_NAME_GETTERS, type Grouping, groupTasksBySession, type SessionTasks } from './session-work.ts';
import { fitTrend, MIN_TREND_SESSIONS, type Trend } from './trend.ts';
import type { Window } from './window.ts';

export const LOOKBACK_SESSIONS = 20;
export const DEFAULT_GROUPINGS: readonly Grouping[] = ['project', 'agent', 'model'];

export interface GroupTrend extends Trend {
  by: Grouping | 'all';
  group: string;
  /** The group's mean over its tasks in the window. */
  avg_fitness: number | null;
  /** True if the group contains all the work, so its trend is the same as the overall trend. */
  is_all_work: boolean;
}

/** A trend with the values that it was fitted to. */
export interface TrendWithSeries {
  drift: GroupTrend;
  series: MeasuredSession[];
}

export interface DriftTrends {
  /** Fitness comes first. */
  overall: TrendWithSeries[];
  groups: TrendWithSeries[];
}

export function flattenTrends({ overall, groups }: DriftTrends): GroupTrend[] {
  return [...overall, ...groups].map(({ drift }) => drift);
}

/** The sessions in the window. If there are too few, adds the latest sessions before it. */
function sessionsWithLookback(history: TaskInSession[], current: TaskInSession[]): SessionTasks[] {
  const sessions = new Set(current.map(({ session }) => session));
  if (sessions.size === 0 || sessions.size >= LOOKBACK_SESSIONS) return groupTasksBySession(current);
  for (const { session } of history.toReversed()) if (sessions.size < LOOKBACK_SESSIONS) sessions.add(session);
  return groupTasksBySession(history.filter(({ session }) => sessions.has(session)));
}

interface SessionGroup {
  facts: Pick<GroupTrend, 'by' | 'group' | 'avg_fitness' | 'is_all_work'>;
  work: SessionTasks[];
}

function buildSessionGroup(
  by: GroupTrend['by'],
  group: string,
  history: TaskInSession[],
  window: Window,
): SessionGroup {
  const current = history.filter(({ time }) => time >= window.start);
  const avg_fitness = round(meanFitness(current.map(({ task }) => task)));
  const newest = newestVersion(current);
  const hasEnough = distinctSessions(filterByVersion(history, newest)).length >= MIN_TREND_SESSIONS;
  const version = hasEnough ? newest : pickSharedVersion([current], Number.POSITIVE_INFINITY);
  const work = sessionsWithLookback(filterByVersion(history, version), filterByVersion(current, version));
  return { facts: { by, group, avg_fitness, is_all_work: by === 'all' }, work };
}

function haveSameTasks(a: SessionTasks[], b: SessionTasks[]): boolean {
  return (
    a.length === b.length &&
    a.every(({ session, tasks }, at) => session === b[at]?.session && tasks.length === b[at].tasks.length)
  );
}

function buildHeadlineSeries({ work }: SessionGroup): { measure: Measure; series: MeasuredSession[] }[] {
  return HEADLINE_MEASURES.map((headline) => {
    const measure = comparableMeasure(headline, work);
    return { measure, series: measureSessions(work, measure) };
  });
}

/**
 * Fits a trend for each headline measure, overall and for each group that has work in the window. `history` is every
 * task up to the window's end, oldest first.
 */
export function computeDriftTrends(
  history: TaskInSession[],
  window: Window,
  groupings: readonly Grouping[],
  context: DriftContext,
): DriftTrends {
  const all = buildSessionGroup('all', 'all', history, window);
  const overallSeries = buildHeadlineSeries(all);
  const groups = groupings
    .flatMap((by) =>
      [...groupBy(history, GROUP_NAME_GETTERS[by])]
        .flatMap(([name, tasks]) => (name === null ? [] : buildSessionGroup(by, name, tasks, window)))
        .filter(({ work }) => work.length > 0)
        // The order must not depend on how much of the older history was loaded.
        .sort((a, b) => b.work.length - a.work.length || (a.facts.group < b.facts.group ? -1 : 1)),
    )
    // A group that contains all the work reuses the overall trends, so it uses none of the false alarm budget.
    .map((group) => ({
      facts: group.facts,
      measures: haveSameTasks(group.work, all.work) ? null : buildHeadlineSeries(group),
    }));
  const others = [...overallSeries.slice(1), ...groups.flatMap(({ measures }) => measures ?? [])].filter(
    ({ series }) => series.length >= MIN_TREND_SESSIONS,
  ).length;
  const fitTrends = (facts: SessionGroup['facts'], measures: typeof overallSeries): TrendWithSeries[] =>
    measures.map(({ measure, series }) => {
      const alpha = significanceLevel(measure, facts.is_all_work, others);
      return { drift: { ...facts, ...fitTrend(series, measure, alpha, window, context) }, series };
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
