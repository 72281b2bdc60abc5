import { groupBy } from '../base/group.ts';
import { round } from '../base/numbers.ts';
import type { Profile } from '../scoring/profile.ts';
import { meanFitness } from '../scoring/score-task.ts';
import type { DriftContext } from './confounders.ts';
import type { TaskInSession } from './distinct-tasks.ts';
import { significanceLevel } from './error-budget.ts';
import { MIN_TREND_DAYS } from './lasting-change.ts';
import {
  comparableMeasure,
  HEADLINE_MEASURES,
  type Measure,
  type MeasuredSession,
  measureSessions,
} from './measures.ts';
import { filterByVersion, newestVersion, pickSharedVersion } from './scoring-versions.ts';
import { GROUP_NAME_GETTERS, type Grouping, groupTasksBySession, type SessionTasks } from './session-work.ts';
import { fitTrend, type Trend } from './trend.ts';
import { previousWindow, type Window } from './window.ts';
import { countWorkDays, dayOfSession } from './work-days.ts';

export const LOOKBACK_DAYS = 20;
const REFERENCE_LOOKBACK_SESSIONS = 20;
export const DEFAULT_GROUPINGS: readonly Grouping[] = ['project', 'agent', 'model'];

export interface GroupTrend extends Trend {
  by: Grouping | 'all';
  group: string;
  /** The group's mean over its tasks in the window. */
  avg_fitness: number | null;
  /** The group's tasks in the window. */
  tasks: number;
  /** True if the group contains all the work, so its trend is the same as the overall trend. */
  is_all_work: boolean;
}

/** A trend with the values that it was fitted to. */
export interface TrendWithSeries {
  drift: GroupTrend;
  series: MeasuredSession[];
}

export interface DriftTrends {
  overall: [fitness: TrendWithSeries, ...others: TrendWithSeries[]];
  groups: TrendWithSeries[];
}

export function flattenTrends({ overall, groups }: DriftTrends): GroupTrend[] {
  return [...overall, ...groups].map(({ drift }) => drift);
}

/** The published rule uses the sessions in the window. If there are too few, it adds the latest ones before it. */
function pickReferenceSeries(history: TaskInSession[], current: TaskInSession[]): SessionTasks[] {
  const sessions = new Set(current.map(({ session }) => session));
  if (sessions.size >= REFERENCE_LOOKBACK_SESSIONS) return groupTasksBySession(current);
  for (const { session } of history.toReversed())
    if (sessions.size < REFERENCE_LOOKBACK_SESSIONS) sessions.add(session);
  return groupTasksBySession(history.filter(({ session }) => sessions.has(session)));
}

/** The sessions of the window and of the one before it. If they fall on too few days, earlier days are added. */
function pickSeries(history: TaskInSession[], window: Window, profile: Profile): SessionTasks[] {
  const current = history.filter(({ time }) => time >= window.start);
  if (current.length === 0) return [];
  if (profile === 'reference') return pickReferenceSeries(history, current);
  const days = new Set<number>();
  for (const work of groupTasksBySession(history).reverse())
    if (days.size < LOOKBACK_DAYS) days.add(dayOfSession(work));
  const start = Math.min(previousWindow(window).start, ...days);
  return groupTasksBySession(history.filter(({ time }) => time >= start));
}

interface SessionGroup {
  facts: Pick<GroupTrend, 'by' | 'group' | 'avg_fitness' | 'tasks' | 'is_all_work'>;
  work: SessionTasks[];
}

function buildSessionGroup(
  by: GroupTrend['by'],
  group: string,
  history: TaskInSession[],
  window: Window,
  profile: Profile,
): SessionGroup {
  const current = history.filter(({ time }) => time >= window.start);
  const avg_fitness = round(meanFitness(current.map(({ task }) => task)));
  const newest = newestVersion(current);
  const hasEnough = countWorkDays(groupTasksBySession(filterByVersion(history, newest))) >= MIN_TREND_DAYS;
  const version = hasEnough ? newest : pickSharedVersion([current], Number.POSITIVE_INFINITY);
  const work = pickSeries(filterByVersion(history, version), window, profile);
  return { facts: { by, group, avg_fitness, tasks: current.length, is_all_work: by === 'all' }, work };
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
  const { profile } = context.scorer;
  const all = buildSessionGroup('all', 'all', history, window, profile);
  const overallSeries = buildHeadlineSeries(all);
  const groups = groupings
    .flatMap((by) =>
      [...groupBy(history, GROUP_NAME_GETTERS[by])]
        .flatMap(([name, tasks]) => (name === null ? [] : buildSessionGroup(by, name, tasks, window, profile)))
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
    ({ series }) => series.length >= MIN_TREND_DAYS && countWorkDays(series) >= MIN_TREND_DAYS,
  ).length;
  const fitTrends = (facts: SessionGroup['facts'], measures: typeof overallSeries): TrendWithSeries[] =>
    measures.map(({ measure, series }) => {
      const alpha = significanceLevel(measure, facts.is_all_work, others);
      return { drift: { ...facts, ...fitTrend(series, measure, alpha, window, context) }, series };
    });
  const overall = fitTrends(all.facts, overallSeries) as DriftTrends['overall'];
  return {
    overall,
    groups: groups.flatMap(({ facts, measures }) =>
      measures
        ? fitTrends(facts, measures)
        : overall.map(({ drift, series }) => ({ drift: { ...drift, ...facts, is_all_work: true }, series })),
    ),
  };
}
