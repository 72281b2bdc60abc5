import { groupBy } from '../base/group.ts';
import { isUpToDate } from '../metrics/scorer.ts';
import { meanFitness } from '../scoring/score-task.ts';
import { sessionsOf, type TaskInSession } from './distinct-tasks.ts';
import type { Selection } from './selection.ts';
import { addDays, daysBetween, localDate, type Window } from './window.ts';

export interface Period {
  /** The period's first day. */
  start: string;
  sessions: number;
  tasks: number;
  avg_fitness: number | null;
  tasks_with_pushback: number;
  tasks_by_other_scorer: number;
}

export type PeriodUnit = 'day' | 'week' | 'month';

const MAX_DAILY_ROWS = 14;
const MAX_WEEKLY_DAYS = 26 * 7;

function startOf(time: number, unit: PeriodUnit): number {
  const date = new Date(time);
  const daysIn = { day: 0, week: (date.getDay() + 6) % 7, month: date.getDate() - 1 };
  return addDays(time, -daysIn[unit]);
}

/** The first day of the period that contains `time`, or the window's first day if that is later. */
export function periodOf(time: number, unit: PeriodUnit, window: Window): string {
  return localDate(Math.max(startOf(time, unit), window.start));
}

/** The days, weeks (from Monday) or months from the first task to the last, including empty ones. */
export function periodsOf(
  entries: TaskInSession[],
  window: Window,
  scorerOf: Selection['scorerOf'],
): { unit: PeriodUnit; periods: Period[] } {
  const first = entries[0]?.time ?? window.start;
  const last = entries.at(-1)?.time ?? window.start - 1;
  const days = daysBetween(addDays(first, 0), addDays(last, 1));
  const unit = days <= MAX_DAILY_ROWS ? 'day' : days <= MAX_WEEKLY_DAYS ? 'week' : 'month';
  const groups = groupBy(entries, ({ time }) => startOf(time, unit));
  const stride = { day: 1, week: 7, month: 31 }[unit];
  const periods: Period[] = [];
  for (let start = startOf(first, unit); start <= last; start = startOf(addDays(start, stride), unit)) {
    const group = groups.get(start) ?? [];
    periods.push({
      start: periodOf(start, unit, window),
      sessions: sessionsOf(group).length,
      tasks: group.length,
      avg_fitness: meanFitness(group.map(({ task }) => task)),
      tasks_with_pushback: group.filter(({ task }) => task.pushback_count > 0).length,
      tasks_by_other_scorer: group.filter(({ session }) => !isUpToDate(session.scorer, scorerOf(session))).length,
    });
  }
  return { unit, periods };
}
