import { groupBy } from '../base/group.ts';
import { responseIdsOf, sessionResponseLists } from './billing.ts';
import { assertionEntryId, messageEntryId } from './entry-ids.ts';
import { listOccurrences, type Occurrence } from './occurrences.ts';
import type { SessionMetrics, TaskMetrics } from './schema.ts';

type IdChange = [from: string, to: string];

/** How the ids in a stored session changed when its transcript was read again. Unchanged ids are left out. */
export interface IdChanges {
  key: IdChange;
  sessionId: string;
  messages: IdChange[];
  tasks: IdChange[];
  entries: IdChange[];
  responses: IdChange[];
}

function messagesOf({ task_metrics }: SessionMetrics): { id: string; line: number }[] {
  return task_metrics.flatMap((task) => [...task.lesson_facts.messages, ...task.user_signals]);
}

function matchMessages(earlier: SessionMetrics, current: SessionMetrics): IdChange[] {
  const [before, after] = [messagesOf(earlier), messagesOf(current)];
  const ids = new Set(after.map(({ id }) => id));
  const byLine = groupBy(earlier.source === current.source ? after : [], ({ line }) => line);
  const signals = new Map(current.task_metrics.flatMap((task) => task.user_signals.map((each) => [each.id, each])));
  const changes = new Map<string, string>();
  for (const { id, line } of before) {
    const [match, other] = new Set(byLine.get(line)?.map((each) => each.id));
    // A file may have all its records on one line.
    if (!ids.has(id) && match && !other) changes.set(id, match);
  }
  // A message that was sent again is now part of the one before it. Forgotten text is empty, and so matches too.
  for (const { user_signals } of earlier.task_metrics) {
    for (const [at, { id, text }] of user_signals.entries()) {
      const previous = user_signals[at - 1]?.id ?? '';
      const merged = signals.get(changes.get(previous) ?? previous);
      if (!ids.has(id) && !changes.has(id) && merged?.text.includes(text)) changes.set(id, merged.id);
    }
  }
  return [...changes];
}

/** Pairs each earlier task with the current task that has its id, or else one of its responses, or else its start. */
function matchTasks(earlier: SessionMetrics, current: SessionMetrics): [TaskMetrics, TaskMetrics][] {
  const byResponse = new Map(current.task_metrics.flatMap((task) => task.responses.map(({ id }) => [id, task])));
  const byId = new Map(current.task_metrics.map((task) => [task.id, task]));
  const byStart = new Map(current.task_metrics.map((task) => [`${task.line} ${task.started_at}`, task]));
  return earlier.task_metrics.flatMap((task) => {
    const match =
      byId.get(task.id) ??
      task.responses.map(({ id }) => byResponse.get(id)).find(Boolean) ??
      byStart.get(`${task.line} ${task.started_at}`);
    return match ? [[task, match] as [TaskMetrics, TaskMetrics]] : [];
  });
}

/**
 * An entry's id changes with the message that it is anchored to. It goes to the occurrence that has its first line, or
 * else to the only new one of its kind in its task.
 */
function matchOccurrences(
  earlier: SessionMetrics,
  current: SessionMetrics,
  tasks: Map<TaskMetrics, TaskMetrics>,
): IdChange[] {
  const [before, after] = [listOccurrences(earlier), listOccurrences(current)];
  const oldIds = new Set(before.map(({ id }) => id));
  const ids = new Set(after.flatMap(({ id, aliases }) => [id, ...aliases]));
  const fresh = after.filter(({ id }) => !oldIds.has(id));
  const placeOf = ({ name, log }: Occurrence, line: number | undefined): string => `${name} ${log} ${line}`;
  const byPlace = new Map(after.flatMap((each) => each.lines.map((line) => [placeOf(each, line), each.id])));
  const byTask = groupBy(fresh, ({ name, task }) => `${name} ${task.id}`);
  const onlyIdIn = new Map(
    [...byTask].map(([key, own]) => [key, own.every(({ id }) => id === own[0]?.id) ? own[0]?.id : undefined]),
  );
  const changes = new Map<string, string>();
  for (const each of before) {
    if (ids.has(each.id) || changes.has(each.id)) continue;
    const atPlace = earlier.source === current.source ? byPlace.get(placeOf(each, each.lines[0])) : undefined;
    const match = atPlace ?? onlyIdIn.get(`${each.name} ${tasks.get(each.task)?.id}`);
    if (match !== undefined) changes.set(each.id, match);
  }
  return [...changes];
}

function matchLastResponses(earlier: SessionMetrics, current: SessionMetrics): IdChange[] {
  const [from, to] = [earlier, current].map(({ task_metrics }) => task_metrics.at(-1)?.responses.at(-1)?.id);
  return from && to && !sessionResponseLists(current).flatMap(responseIdsOf).includes(from) ? [[from, to]] : [];
}

/** Null if nothing changed, as for a session that has only grown. */
export function findIdChanges(earlier: SessionMetrics, current: SessionMetrics): IdChanges | null {
  const [from, to] = [earlier.session_key, current.session_key];
  if (from === to && earlier.scorer.version === current.scorer.version) return null;
  const changed = (pairs: IdChange[]): IdChange[] => pairs.filter(([before, after]) => before !== after);
  const [messages, tasks] = [matchMessages(earlier, current), matchTasks(earlier, current)];
  const entries: IdChange[] = [
    ...messages.map((pair) => pair.map(messageEntryId) as IdChange),
    ...matchOccurrences(earlier, current, new Map(tasks)),
    ...(earlier.assertions ?? []).map(({ id }): IdChange => [assertionEntryId(from, id), assertionEntryId(to, id)]),
  ];
  const lists = {
    messages,
    tasks: changed(tasks.map(([before, after]) => [before.id, after.id])),
    entries: changed(entries),
    responses: matchLastResponses(earlier, current),
  };
  if (from === to && Object.values(lists).every((list) => list.length === 0)) return null;
  return { key: [from, to], sessionId: current.session_id, ...lists };
}
