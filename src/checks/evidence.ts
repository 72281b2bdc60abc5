import { mostWorthReading } from '../analysis/diagnosis.ts';
import { sessionsOf, type TaskInSession } from '../analysis/distinct-tasks.ts';
import { FITNESS, type Measure } from '../analysis/measures.ts';
import { localDate } from '../analysis/window.ts';
import { plural } from '../base/excerpt.ts';
import type { Place } from './verdict.ts';

export function lastSessions(entries: TaskInSession[], count: number | undefined): TaskInSession[] {
  if (count === undefined) return entries;
  const kept = new Set(sessionsOf(entries).slice(-count));
  return entries.filter(({ session }) => kept.has(session));
}

export function extentText(entries: TaskInSession[]): string {
  const [from, until] = [entries[0], entries.at(-1)].map((entry) => entry && localDate(entry.time));
  if (!from) return 'no session to judge';
  const sessions = sessionsOf(entries).length;
  const days = from === until ? from : `${from} to ${until}`;
  return `over the last ${sessions === 1 ? 'session' : plural(sessions, 'session')} (${plural(entries.length, 'task')}, ${days})`;
}

/** The tasks that pulled fitness below a limit. Other measures have no tasks to point to. */
export function lowTasks(measure: Measure | undefined, entries: TaskInSession[], limit: number): Place[] {
  if (measure !== FITNESS) return [];
  return mostWorthReading(entries, limit).map(({ session_id, source, line, overall_fitness, problems }) => ({
    session_id,
    source,
    line,
    message: `fitness ${overall_fitness.toFixed(2)}: ${problems.join(', ')}`,
  }));
}
