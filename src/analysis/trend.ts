import { mean } from 'simple-statistics';
import { groupBy } from '../base/group.ts';
import { round } from '../base/numbers.ts';
import type { Profile } from '../scoring/profile.ts';
import type { TaskInSession } from './distinct-tasks.ts';
import { fitLine, type Line } from './statistics.ts';
import { localDate, type Window } from './window.ts';

export const FEWEST_SESSIONS = 10;
/** A change in fitness below this is not worth a reader's time, however sure it is. */
export const SMALLEST_EFFECT = 0.03;
const REACH_BACK_SESSIONS = 20;
/** The overall trend gets half of a 5% error budget, and the groups share the other half. */
const HALF_BUDGET = 0.025;
const REFERENCE_R_SQUARED = 0.3;

export interface Trend {
  status: 'improving' | 'stable' | 'degrading' | 'insufficient_data';
  /** Change in fitness from one session to the next. */
  slope: number | null;
  r_squared: number | null;
  p_value: number | null;
  n: number;
  /** The day of the first session used, where that is before the window. */
  reaches_back_to: string | null;
}

export interface Drift extends Trend {
  by: keyof typeof GROUPINGS;
  group: string;
  metric: 'fitness';
  /** The group's mean over its tasks in the window. */
  avg_fitness: number;
}

const GROUPINGS = {
  project: ({ session }: TaskInSession): string | null => session.project,
  agent: ({ session }: TaskInSession): string | null => session.agent,
  model: ({ task }: TaskInSession): string | null => task.model,
};

export function fitnessBySession(entries: TaskInSession[]): number[][] {
  return [...groupBy(entries, ({ session }) => session).values()].map((tasks) =>
    tasks.map(({ task }) => task.overall_fitness),
  );
}

/** The tasks in the window and, if those are of few sessions, the tasks of the latest sessions before it. */
function reachingBack(history: TaskInSession[], window: Window): TaskInSession[] {
  const current = history.filter(({ time }) => time >= window.start);
  const sessions = new Set(current.map(({ session }) => session));
  if (sessions.size >= REACH_BACK_SESSIONS) return current;
  for (const { session } of history.toReversed()) if (sessions.size < REACH_BACK_SESSIONS) sessions.add(session);
  return history.filter(({ session }) => sessions.has(session));
}

function isReal({ slope, rSquared, pValue }: Line, n: number, profile: Profile, alpha: number): boolean {
  return profile === 'reference'
    ? rSquared > REFERENCE_R_SQUARED
    : pValue < alpha && Math.abs(slope) * (n - 1) >= SMALLEST_EFFECT;
}

function trendOf(used: TaskInSession[], window: Window, profile: Profile, alpha: number): Trend {
  const values = fitnessBySession(used).map((tasks) => mean(tasks));
  const first = used[0]?.time ?? window.start;
  const extent = { n: values.length, reaches_back_to: first < window.start ? localDate(first) : null };
  if (values.length < FEWEST_SESSIONS)
    return { status: 'insufficient_data', slope: null, r_squared: null, p_value: null, ...extent };
  const line = fitLine(values);
  const direction = line.slope > 0 ? 'improving' : 'degrading';
  return {
    status: isReal(line, values.length, profile, alpha) ? direction : 'stable',
    slope: round(line.slope, 6),
    r_squared: round(line.rSquared),
    p_value: Number(line.pValue.toPrecision(4)),
    ...extent,
  };
}

/** `history` is every task up to the window's end, oldest first. */
export function overallTrend(history: TaskInSession[], window: Window, profile: Profile): Trend {
  const hasWork = history.some(({ time }) => time >= window.start);
  return trendOf(hasWork ? reachingBack(history, window) : [], window, profile, HALF_BUDGET);
}

/** The trend of each project, agent and model that has work in the window. */
export function driftByGroup(history: TaskInSession[], window: Window, profile: Profile): Drift[] {
  const groups = (Object.keys(GROUPINGS) as Drift['by'][]).flatMap((by) =>
    [...groupBy(history, GROUPINGS[by])].flatMap(([group, entries]) => {
      const current = entries.filter(({ time }) => time >= window.start);
      return group === null || current.length === 0
        ? []
        : [{ by, group, entries, current, used: reachingBack(entries, window) }];
    }),
  );
  // A group that holds all the work is the overall test over again: it spends no budget and gives the same answer.
  const isEverything = (entries: TaskInSession[]): boolean => entries.length === history.length;
  const tests = groups.filter(
    ({ entries, used }) => !isEverything(entries) && fitnessBySession(used).length >= FEWEST_SESSIONS,
  ).length;
  return groups.map(({ by, group, entries, current, used }) => ({
    by,
    group,
    metric: 'fitness',
    avg_fitness: round(mean(current.map(({ task }) => task.overall_fitness))),
    ...trendOf(used, window, profile, isEverything(entries) ? HALF_BUDGET : HALF_BUDGET / Math.max(1, tests)),
  }));
}
