import { groupBy } from '../base/group.ts';
import { responseIdsOf } from '../metrics/billing.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';

export interface TaskInSession {
  task: TaskSummary;
  session: SessionSummary;
  /** Its place in the session, from 1, as `obs receipt --task` takes it. */
  number: number;
  time: number;
}

export function tasksOf(session: SessionSummary): TaskInSession[] {
  return session.task_metrics.map((task, at) => ({ task, session, number: at + 1, time: Date.parse(task.started_at) }));
}

export function sessionsOf(entries: Pick<TaskInSession, 'session'>[]): SessionSummary[] {
  return [...new Set(entries.map(({ session }) => session))];
}

/**
 * Each task once, oldest first. A resumed or forked session repeats tasks under the same ids, and the longest copy
 * counts. A sub-agent's log that was scored alone, or an earlier cut of a chat, has an id of its own but no response
 * that its session's other tasks lack.
 */
export function distinctTasks(sessions: SessionSummary[]): TaskInSession[] {
  const familyOf = (session: SessionSummary): string => session.parent_session_id ?? session.session_id;
  const families = groupBy(sessions, familyOf);
  // Equal copies go to the fuller session, so that a snapshot of a session does not count as another one.
  const copies = sessions
    .flatMap(tasksOf)
    .sort(
      (a, b) =>
        b.task.responses.length - a.task.responses.length ||
        b.task.user_signals.length - a.task.user_signals.length ||
        b.session.totals.records - a.session.totals.records,
    );
  const seenTasks = new Set<string>();
  const seenResponses = new Set<string>();
  const distinct: TaskInSession[] = [];
  for (const entry of copies) {
    const family = familyOf(entry.session);
    const responseKeys =
      families.get(family)?.length === 1 ? [] : responseIdsOf(entry.task.responses).map((id) => `${family} ${id}`);
    if (
      seenTasks.has(entry.task.id) ||
      (responseKeys.length > 0 && responseKeys.every((key) => seenResponses.has(key)))
    )
      continue;
    seenTasks.add(entry.task.id);
    for (const key of responseKeys) seenResponses.add(key);
    distinct.push(entry);
  }
  return distinct.sort((a, b) => a.time - b.time || a.number - b.number || (a.task.id < b.task.id ? -1 : 1));
}
