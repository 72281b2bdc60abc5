import { groupBy } from '../base/group.ts';
import { isUpToDate } from '../metrics/scorer.ts';
import { meanFitness } from '../scoring/score-task.ts';
import { distinctSessions, type TaskInSession } from './distinct-tasks.ts';
import type { Selection } from './selection.ts';
import { addDays, daysBetween, formatLocalDate, type Window } from './window.ts';

export interface PeriodSummary {
  /** The period's first day. */
  start: string;
  sessions: number;
  tasks: number;
  avg_fitness: number | null;
  tasks_with_pushback: number;
  tasks_by_other_scorer: number;
}

export type PeriodUnit = 'day' | 'week' | 'month';

const MAX_DAYS_FOR_DAILY_ROWS = 14;
const MAX_DAYS_FOR_WEEKLY_ROWS = 26 * 7;

function periodStartTime(time: number, unit: PeriodUnit): number {
  const date = new Date(time);
  const daysIn = { day: 0, week: (date.getDay() + 6) % 7, month: date.getDate() - 1 };
  return addDays(time, -daysIn[unit]);
}

/** The first day of the period that contains `time`, or the window's first day if that is later. */
export function periodStartDate(time: number, unit: PeriodUnit, window: Window): string {
  return formatLocalDate(Math.max(periodStartTime(time, unit), window.start));
}

/** The days, weeks (from Monday) or months from the first task to the last, including empty ones. */
export function summariseByPeriod(
  entries: TaskInSession[],
  window: Window,
  scorerOf: Selection['scorerOf'],
): { unit: PeriodUnit; periods: PeriodSummary[] } {
  const first = entries[0]?.time ?? window.start;
  const last = entries.at(-1)?.time ?? window.start - 1;
  const days = daysBetween(addDays(first, 0), addDays(last, 1));
  const unit = days <= MAX_DAYS_FOR_DAILY_ROWS ? 'day' : days <= MAX_DAYS_FOR_WEEKLY_ROWS ? 'week' : 'month';
  const groups = groupBy(entries, ({ time }) => periodStartTime(time, unit));
  const stride = { day: 1, week: 7, month: 31 }[unit];
  const periods: PeriodSummary[] = [];
  for (let start = periodStartTime(first, unit); start <= last; start = periodStartTime(addDays(start, stride), unit)) {
    const group = groups.get(start) ?? [];
    periods.push({
      start: periodStartDate(start, unit, window),
      sessions: distinctSessions(group).length,
      tasks: group.length,
      avg_fitness: meanFitness(group.map(({ task }) => task)),
      tasks_with_pushback: group.filter(({ task }) => task.pushback_count > 0).length,
      tasks_by_other_scorer: group.filter(({ session }) => !isUpToDate(session.scorer, scorerOf(session))).length,
    });
  }
  return { unit, periods };
}
