import { groupBy } from '../base/group.ts';
import { responseIdsOf } from '../metrics/billing.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';

export interface TaskInSession {
  task: TaskSummary;
  session: SessionSummary;
  /** The task's position in the session, from 1, as used by `obs receipt --task`. */
  number: number;
  time: number;
}

export function tasksInSession(session: SessionSummary): TaskInSession[] {
  return session.task_metrics.map((task, at) => ({ task, session, number: at + 1, time: Date.parse(task.started_at) }));
}

export function distinctSessions(entries: Pick<TaskInSession, 'session'>[]): SessionSummary[] {
  return [...new Set(entries.map(({ session }) => session))];
}

/**
 * Deduplicates tasks and sorts them oldest first. A resumed or forked session repeats tasks under the same ids, and the
 * longest copy is kept. A separately scored sub-agent log, or an earlier snapshot of a chat, has its own task id, so it
 * is dropped if the session's other tasks already have all its responses.
 */
export function distinctTasks(sessions: SessionSummary[]): TaskInSession[] {
  const familyOf = (session: SessionSummary): string => session.parent_session_id ?? session.session_id;
  const families = groupBy(sessions, familyOf);
  // Ties go to the longer session, so that a snapshot of a session is not counted as a second session.
  const copies = sessions
    .flatMap(tasksInSession)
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
