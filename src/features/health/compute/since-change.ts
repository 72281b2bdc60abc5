import { type TaskInSession, tasksFrom } from '../../../analysis/distinct-tasks.ts';
import type { Trend } from '../../../analysis/trend.ts';
import { parseDayStart } from '../../../analysis/window.ts';

/** The tasks since fitness got better or worse, which say more about the present than earlier ones. Null if it held. */
export function pickTasksSinceChange(
  entries: TaskInSession[],
  { status, levels }: Trend,
): { date: string; entries: TaskInSession[] } | null {
  if (!levels || status === 'stable') return null;
  const start = parseDayStart(levels.date, 'date');
  return { date: levels.date, entries: tasksFrom(entries, start) };
}
