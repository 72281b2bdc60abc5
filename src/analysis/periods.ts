import { isUpToDate } from '../metrics/scorer.ts';
import { meanFitness } from '../scoring/score-task.ts';
import { distinctSessions, type TaskInSession, tasksFrom } from './distinct-tasks.ts';
import type { PeriodUnit } from './groupings.ts';
import type { Selection } from './selection.ts';
import { addDays, daysBetween, formatLocalDate, type Window } from './window.ts';

export interface PeriodSummary {
  /** The period's first and last days. */
  start: string;
  until: string;
  sessions: number;
  tasks: number;
  avg_fitness: number | null;
  tasks_with_pushback: number;
  tasks_by_other_scorer: number;
}

const MAX_DAYS_FOR_DAILY_ROWS = 14;
const MAX_DAYS_FOR_WEEKLY_ROWS = 26 * 7;

/** Weeks count back from the window's end, so that the last one is always a whole week. */
function periodStartTime(time: number, unit: PeriodUnit, { end }: Window): number {
  if (unit === 'week') return addDays(end, -7 * Math.ceil(daysBetween(addDays(time, 0), end) / 7));
  return addDays(time, unit === 'day' ? 0 : 1 - new Date(time).getDate());
}

/** The first day of the period that contains `time`, or the window's first day if that is later. */
export function periodStartDate(time: number, unit: PeriodUnit, window: Window): string {
  return formatLocalDate(Math.max(periodStartTime(time, unit, window), window.start));
}

/** The days, weeks or months from the first task to the last, including empty ones. */
export function summariseByPeriod(
  entries: TaskInSession[],
  window: Window,
  scorerOf: Selection['scorerOf'],
): { unit: PeriodUnit; periods: PeriodSummary[] } {
  const first = entries[0]?.time ?? window.start;
  const last = entries.at(-1)?.time ?? window.start - 1;
  const days = daysBetween(addDays(first, 0), addDays(last, 1));
  const unit = days <= MAX_DAYS_FOR_DAILY_ROWS ? 'day' : days <= MAX_DAYS_FOR_WEEKLY_ROWS ? 'week' : 'month';
  const stride = { day: 1, week: 7, month: 31 }[unit];
  const periods: PeriodSummary[] = [];
  let rest = entries;
  const nextAfter = (start: number): number => periodStartTime(addDays(start, stride), unit, window);
  for (let start = periodStartTime(first, unit, window); start <= last; start = nextAfter(start)) {
    const end = nextAfter(start);
    const later = tasksFrom(rest, end);
    const group = rest.slice(0, rest.length - later.length);
    rest = later;
    periods.push({
      start: periodStartDate(start, unit, window),
      until: formatLocalDate(Math.min(end, window.end) - 1),
      sessions: distinctSessions(group).length,
      tasks: group.length,
      avg_fitness: meanFitness(group.map(({ task }) => task)),
      tasks_with_pushback: group.filter(({ task }) => task.pushback_count > 0).length,
      tasks_by_other_scorer: group.filter(({ session }) => !isUpToDate(session.scorer, scorerOf(session))).length,
    });
  }
  return { unit, periods };
}
