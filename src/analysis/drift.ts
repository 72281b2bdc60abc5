import { concatMap } from '../base/concat-map.ts';
import { groupBy } from '../base/group.ts';
import { countOf, round } from '../base/numbers.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { Profile } from '../scoring/profile.ts';
import { meanFitness } from '../scoring/score-task.ts';
import type { DriftContext } from './confounders.ts';
import { type TaskInSession, tasksFrom } from './distinct-tasks.ts';
import { significanceLevel } from './error-budget.ts';
import { MIN_TREND_DAYS } from './lasting-change.ts';
import {
  comparableMeasure,
  computeMeasureTotal,
  HEADLINE_MEASURES,
  type Measure,
  type MeasuredSession,
  measureSessions,
} from './measures.ts';
import { filterByVersion, newestVersion, pickSharedVersion } from './scoring-versions.ts';
import {
  createSessionGrouper,
  GROUP_NAME_GETTERS,
  type Grouping,
  groupTasksBySession,
  type SessionTasks,
} from './session-work.ts';
import { fitTrend, type Trend } from './trend.ts';
import { previousWindow, type Window } from './window.ts';
import { createDayFinder, groupByDay } from './work-days.ts';

const LOOKBACK_DAYS = 20;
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
  /** Measures the sessions again, because the series of all groups would take more memory than the rest of a report. */
  series(): MeasuredSession[];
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

interface SeriesContext {
  window: Window;
  profile: Profile;
  groupSessions: typeof groupTasksBySession;
}

/** The sessions of the window and of the one before it. If they fall on too few days, earlier days are added. */
function pickSeries(history: TaskInSession[], { window, profile, groupSessions }: SeriesContext): SessionTasks[] {
  const current = tasksFrom(history, window.start);
  if (current.length === 0) return [];
  if (profile === 'reference') return pickReferenceSeries(history, current);
  const [all, days, dayOf] = [groupSessions(history), new Set<number>(), createDayFinder()];
  for (const work of all.toReversed()) if (days.add(dayOf(work)).size >= LOOKBACK_DAYS) break;
  const picked = tasksFrom(history, Math.min(previousWindow(window).start, ...days));
  return picked.length === history.length ? all : groupSessions(picked);
}

/** Whether sessions began on enough days for a trend. It looks at no more tasks than it must. */
function hasEnoughDays(history: TaskInSession[]): boolean {
  const [seen, days, dayOf] = [new Set<SessionSummary>(), new Set<number>(), createDayFinder()];
  for (const entry of history) {
    if (seen.has(entry.session)) continue;
    seen.add(entry.session);
    days.add(dayOf(entry));
    if (days.size >= MIN_TREND_DAYS) return true;
  }
  return false;
}

interface SessionGroup {
  facts: Pick<GroupTrend, 'by' | 'group' | 'avg_fitness' | 'tasks' | 'is_all_work'>;
  work: SessionTasks[];
}

function buildSessionGroup(
  by: GroupTrend['by'],
  group: string,
  history: TaskInSession[],
  context: SeriesContext,
): SessionGroup {
  const current = tasksFrom(history, context.window.start);
  const avg_fitness = round(meanFitness(current.map(({ task }) => task)));
  const newest = newestVersion(current);
  const hasEnough = hasEnoughDays(filterByVersion(history, newest));
  const version = hasEnough ? newest : pickSharedVersion([current], Number.POSITIVE_INFINITY);
  const work = pickSeries(filterByVersion(history, version), context);
  return { facts: { by, group, avg_fitness, tasks: current.length, is_all_work: by === 'all' }, work };
}

function haveSameTasks(a: SessionTasks[], b: SessionTasks[]): boolean {
  return (
    a.length === b.length &&
    a.every(({ session, tasks }, at) => session === b[at]?.session && tasks.length === b[at].tasks.length)
  );
}

interface Series {
  measure: Measure;
  days: SessionTasks[][];
}

function listHeadlineSeries({ work }: SessionGroup): Series[] {
  const days = groupByDay(work);
  return HEADLINE_MEASURES.map((headline) => ({ measure: comparableMeasure(headline, work), days }));
}

function canBeTested({ measure, days }: Series): boolean {
  const hasValue = ({ tasks }: SessionTasks): boolean => computeMeasureTotal(tasks, measure).value !== null;
  return countOf(days, (work) => work.some(hasValue)) >= MIN_TREND_DAYS;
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
  const seriesContext = { window, profile: context.scorer.profile, groupSessions: createSessionGrouper(history) };
  const all = buildSessionGroup('all', 'all', history, seriesContext);
  const overallSeries = listHeadlineSeries(all);
  const groups = groupings
    .flatMap((by) =>
      [...groupBy(history, GROUP_NAME_GETTERS[by])]
        .flatMap(([name, tasks]) => (name === null ? [] : buildSessionGroup(by, name, tasks, seriesContext)))
        .filter(({ work }) => work.length > 0)
        .sort((a, b) => b.work.length - a.work.length || (a.facts.group < b.facts.group ? -1 : 1)),
    )
    // A group that contains all the work reuses the overall trends, so it uses none of the false alarm budget.
    .map((group) => ({
      facts: group.facts,
      measures: haveSameTasks(group.work, all.work) ? null : listHeadlineSeries(group),
    }));
  const others = [...overallSeries.slice(1), ...groups.flatMap(({ measures }) => measures ?? [])].filter(
    canBeTested,
  ).length;
  const fitTrends = (facts: SessionGroup['facts'], measures: typeof overallSeries): TrendWithSeries[] =>
    measures.map(({ measure, days }) => {
      const series = (): MeasuredSession[] => concatMap(days, (work) => measureSessions(work, measure));
      const alpha = significanceLevel(measure, facts.is_all_work, others);
      return { drift: { ...facts, ...fitTrend(days, measure, alpha, window, context) }, series };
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
