import { type TaskInSession, tasksFrom } from '../../../analysis/distinct-tasks.ts';
import { addDays } from '../../../analysis/window.ts';
import { countWindow, type WindowCounts } from '../../../analysis/window-counts.ts';
import { shareOf } from '../../../base/numbers.ts';

export interface RecentFigures extends WindowCounts {
  conformance: number | null;
  pushback_rate: number | null;
}

/** Covers the last 1, 7 and 30 days up to `end`, regardless of the window's length. */
export function computeRecentFigures(
  history: TaskInSession[],
  end: number,
): Record<'day' | 'week' | 'month', RecentFigures> {
  const last = (days: number): RecentFigures => {
    const start = addDays(end, -days);
    const counts = countWindow(tasksFrom(history, start), { start, end });
    return {
      ...counts,
      conformance: shareOf(counts.steps_worked, counts.steps, 6),
      pushback_rate: shareOf(counts.tasks_with_pushback, counts.tasks, 6),
    };
  };
  return { day: last(1), week: last(7), month: last(30) };
}
