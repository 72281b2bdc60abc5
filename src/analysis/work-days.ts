import { concatMap } from '../base/concat-map.ts';
import { groupBy } from '../base/group.ts';
import { sumOf, total } from '../base/numbers.ts';
import type { MeasuredSession } from './measures.ts';
import type { SessionTasks } from './session-work.ts';
import { addDays } from './window.ts';

/** The correlation of fitness between sessions of one day, as measured in real histories. */
const CORRELATION_WITHIN_DAY = 0.2;

/** Sessions that rise and fall together, which a test counts once. Normally these are the sessions of one day. */
export interface SessionCluster {
  sessions(): MeasuredSession[];
  value: number;
  weight: number;
}

/** Sessions with the same key form one cluster. */
export type ClusterKey = (work: SessionTasks) => unknown;

export function dayOfSession({ time }: Pick<SessionTasks, 'time'>): number {
  return addDays(time, 0);
}

/** Headless runs are separate jobs, such as a benchmark's trials, so they do not share one person's piece of work. */
export function dayOrHeadlessRun(work: SessionTasks): unknown {
  return work.session.totals.human_messages === 0 ? work.session : dayOfSession(work);
}

/** Like `dayOfSession`, but quicker for sessions in order of time, because it remembers the last day. */
export function createDayFinder(): typeof dayOfSession {
  let [start, end] = [0, 0];
  return ({ time }) => {
    if (!(time >= start && time < end)) [start, end] = [addDays(time, 0), addDays(time, 1)];
    return start;
  };
}

export function groupByDay(work: SessionTasks[]): SessionTasks[][] {
  return [...groupBy(work, createDayFinder()).values()];
}

export function countWorkDays(work: SessionTasks[]): number {
  return groupByDay(work).length;
}

/** How many times more the mean of these sessions varies than it would if they were independent. */
export function designEffectOf(work: SessionTasks[]): number {
  const pairs = total(Array.from(groupBy(work, dayOrHeadlessRun).values(), ({ length }) => length * (length - 1)));
  return 1 + (CORRELATION_WITHIN_DAY * pairs) / Math.max(1, work.length);
}

/** Needs at least one item. */
export function weightedMean(items: { value: number; weight: number }[]): number {
  return sumOf(items, ({ value, weight }) => value * weight) / sumOf(items, ({ weight }) => weight);
}

/** Preserves the order of the sessions. */
export function clusterSessions(series: MeasuredSession[], keyOf: ClusterKey = createDayFinder()): SessionCluster[] {
  return Array.from(groupBy(series, keyOf).values(), (sessions) => ({
    sessions: () => sessions,
    value: weightedMean(sessions),
    weight: sumOf(sessions, ({ weight }) => weight),
  }));
}

export function sessionsOf(clusters: SessionCluster[]): MeasuredSession[] {
  return concatMap(clusters, ({ sessions }) => sessions());
}

/**
 * Scales each distance from the weighted mean by its relative weight. The plain mean of the result is the weighted
 * mean, and has its standard error, so tests for unweighted values can be used.
 */
export function toUnweightedValues(items: { value: number; weight: number }[]): number[] {
  if (items.length === 0) return [];
  const centre = weightedMean(items);
  const meanWeight = total(items.map(({ weight }) => weight)) / items.length;
  return items.map(({ value, weight }) => centre + ((value - centre) * weight) / meanWeight);
}
