import { pickTasksWorthReading } from '../../../analysis/diagnosis.ts';
import { distinctSessions, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { explainUnsuccessfulTask } from '../../../analysis/explanation.ts';
import { FITNESS_MEASURE, type Measure } from '../../../analysis/measures.ts';
import { formatLocalDate } from '../../../analysis/window.ts';
import { plural } from '../../../base/excerpt.ts';
import type { Outcome } from '../../../tasks/task.ts';
import type { EvidenceLocation } from './verdict.ts';

export function tasksOfLastSessions(entries: TaskInSession[], count: number | undefined): TaskInSession[] {
  if (count === undefined) return entries;
  const kept = new Set(distinctSessions(entries).slice(-count));
  return entries.filter(({ session }) => kept.has(session));
}

export function judgedSessionsText(entries: TaskInSession[]): string {
  const [from, until] = [entries[0], entries.at(-1)].map((entry) => entry && formatLocalDate(entry.time));
  if (!from) return 'no session to judge';
  const sessions = distinctSessions(entries).length;
  const days = from === until ? from : `${from} to ${until}`;
  return `over the last ${sessions === 1 ? 'session' : plural(sessions, 'session')} (${plural(entries.length, 'task')}, ${days})`;
}

const MAX_EVIDENCE_LOCATIONS = 3;

/** The tasks that ended in this outcome, newest first, each with the reason. */
export function locateTasksWithOutcome(outcome: Outcome, entries: TaskInSession[]): EvidenceLocation[] {
  return entries
    .filter(({ task }) => task.outcome === outcome)
    .toReversed()
    .flatMap(({ task, session }) => {
      const fault = explainUnsuccessfulTask(task, session);
      return fault
        ? [{ session_id: session.session_id, source: fault.source, line: fault.line, message: fault.why }]
        : [];
    })
    .slice(0, MAX_EVIDENCE_LOCATIONS);
}

/**
 * The tasks that pushed a measure past its limit. Empty for measures other than fitness, `failed_rate` and
 * `unverified_rate`.
 */
export function locateOffendingTasks(
  measure: Measure | undefined,
  entries: TaskInSession[],
  limit: number,
): EvidenceLocation[] {
  if (measure?.id === 'failed_rate') return locateTasksWithOutcome('failed', entries);
  if (measure?.id === 'unverified_rate') return locateTasksWithOutcome('unverified', entries);
  if (measure !== FITNESS_MEASURE) return [];
  return pickTasksWorthReading(entries, limit).map(({ session_id, source, line, overall_fitness, problems, fault }) => {
    const fitness = `fitness ${overall_fitness.toFixed(2)}`;
    return fault
      ? { session_id, source: fault.source, line: fault.line, message: `${fitness}: ${fault.why}` }
      : { session_id, source, line, message: `${fitness}: ${problems.join(', ')}` };
  });
}
