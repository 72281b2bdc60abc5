import { concatMap } from '../base/concat-map.ts';
import { groupBy } from '../base/group.ts';
import { total } from '../base/numbers.ts';
import { getOrCompute } from '../base/once.ts';
import { responseIdsOf } from '../metrics/billing.ts';
import { groupStoredTurns } from '../metrics/derive-tasks.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';
import { loadTurnsWithWork, withTurns } from '../metrics/stored-turns.ts';
import { startTimeOf } from '../metrics/summary.ts';

export interface TaskInSession {
  /** If a fork repeats the task's first turns, this holds only the others. */
  task: TaskSummary;
  session: SessionSummary;
  /** The task's position in the session, from 1, as used by `obs receipt --task`. */
  number: number;
  time: number;
}

export type HasSession = Pick<TaskInSession, 'session'>;
export type SessionAndTask = Pick<TaskInSession, 'session' | 'task'>;

export function tasksInSession(session: SessionSummary): TaskInSession[] {
  return session.task_metrics.map((task, at) => ({ task, session, number: at + 1, time: startTimeOf(task) }));
}

/** The tasks that began at or after `start`. `entries` must be oldest first, and may be returned themselves. */
export function tasksFrom(entries: TaskInSession[], start: number): TaskInSession[] {
  const first = entries.findIndex(({ time }) => time >= start);
  return first === 0 ? entries : first < 0 ? [] : entries.slice(first);
}

export function distinctSessions(entries: Pick<TaskInSession, 'session'>[]): SessionSummary[] {
  const sessions = new Set<SessionSummary>();
  for (const { session } of entries) sessions.add(session);
  return [...sessions];
}

/** Sessions that share one of these may repeat each other's work. Reading every response's id would be slow. */
function linksOf({ parent_session_id, session_id, task_metrics }: SessionSummary): string[] {
  const ids = task_metrics.flatMap(({ id, user_signals }) => [id, ...user_signals.map((signal) => signal.id)]);
  return [`session ${parent_session_id ?? session_id}`, ...ids];
}

/** Groups the sessions that are linked, directly or through others. */
function groupLinkedSessions(sessions: SessionSummary[]): SessionSummary[][] {
  const parents = sessions.map((_, at) => at);
  const rootOf = (start: number): number => {
    let at = start;
    while (parents[at] !== at) at = parents[at] = parents[parents[at] as number] as number;
    return at;
  };
  const firstWithLink = new Map<string, number>();
  for (const [at, session] of sessions.entries()) {
    for (const link of linksOf(session)) {
      const first = firstWithLink.get(link);
      if (first === undefined) firstWithLink.set(link, at);
      else parents[rootOf(at)] = rootOf(first);
    }
  }
  return [...groupBy(sessions.keys(), rootOf).values()].map((group) =>
    group.map((at) => sessions[at] as SessionSummary),
  );
}

function hasTurns({ schema_version }: SessionSummary): boolean {
  return schema_version > 1;
}

/**
 * The fullest copy comes first. A session without turns cannot be cut, so it comes before the others unless they hold
 * all its work. A sub-agent's log comes after its parent.
 */
function sortByPrecedence(sessions: SessionSummary[], idsOf: (task: TaskSummary) => string[]): SessionSummary[] {
  const responseIdsIn = ({ task_metrics }: SessionSummary): string[] => concatMap(task_metrics, idsOf);
  const inTurns = new Set(concatMap(sessions.filter(hasTurns), responseIdsIn));
  const ranked = sessions.map((session) => {
    const ids = responseIdsIn(session);
    const isContained =
      session.parent_session_id !== null || (!hasTurns(session) && ids.every((id) => inTurns.has(id)));
    const rank = isContained ? 0 : hasTurns(session) ? 1 : 2;
    const signals = total(session.task_metrics.map((task) => task.user_signals.length));
    return { session, rank, size: ids.length, signals };
  });
  return ranked
    .sort(
      (a, b) =>
        b.rank - a.rank ||
        b.size - a.size ||
        b.signals - a.signals ||
        b.session.totals.records - a.session.totals.records,
    )
    .map(({ session }) => session);
}

/** What a fork added to a task after the last turn that another session has. Null if there is nothing. */
function withoutRepeatedTurns(entry: TaskInSession, seen: Set<string>): TaskInSession | null {
  const { session, number } = entry;
  const all = loadTurnsWithWork(session);
  const turns = groupStoredTurns(all)[number - 1]?.turns ?? [];
  const lastSeen = turns.findLastIndex(({ responses }) => responses.some(({ id }) => seen.has(id)));
  const first = turns.slice(lastSeen + 1).find(({ log_outcome }) => log_outcome);
  if (!first) return null;
  const cut = withTurns(
    session,
    all.map((turn) => (turn === first ? { ...turn, boundary_label: 'opens' } : turn)),
  );
  const task = cut.task_metrics[number] as TaskSummary;
  return { ...entry, task, time: startTimeOf(task) };
}

function distinctTasksOfLinked(sessions: SessionSummary[]): TaskInSession[] {
  const [seenTasks, seen] = [new Set<string>(), new Set<string>()];
  const idsByTask = new Map<TaskSummary, string[]>();
  const idsOf = (task: TaskSummary): string[] => getOrCompute(idsByTask, task, () => responseIdsOf(task.responses));
  return sortByPrecedence(sessions, idsOf).flatMap((session) => {
    const kept = tasksInSession(session).flatMap((entry) => {
      const ids = idsOf(entry.task);
      const repeated = ids.filter((id) => seen.has(id)).length;
      if (repeated > 0 && repeated === ids.length) return [];
      // Where ids come from the content, two separate runs can begin with the same responses.
      const isFork = repeated > 0 && hasTurns(session) && !session.ids_from_content;
      const own = isFork ? withoutRepeatedTurns(entry, seen) : entry;
      return own && !seenTasks.has(own.task.id) ? own : [];
    });
    for (const { task } of kept) {
      seenTasks.add(task.id);
      for (const id of idsOf(task)) seen.add(id);
    }
    return kept;
  });
}

/**
 * Deduplicates tasks and sorts them oldest first. A resumed or forked session repeats another's responses, and so does
 * a sub-agent's log that was scored alone. Copies are told by response, because they may be split differently.
 */
export function distinctTasks(sessions: SessionSummary[]): TaskInSession[] {
  const entries = groupLinkedSessions(sessions.filter(({ is_unique }) => !is_unique)).flatMap((linked) =>
    linked.length === 1 ? linked.flatMap(tasksInSession) : distinctTasksOfLinked(linked),
  );
  for (const session of sessions)
    if (session.is_unique) for (const entry of tasksInSession(session)) entries.push(entry);
  return entries.sort((a, b) => a.time - b.time || a.number - b.number || (a.task.id < b.task.id ? -1 : 1));
}
