import { digest } from '../base/digest.ts';
import { type Session, type SessionEvent, sessionKeyOf } from '../session/session.ts';
import { responseIdsOf } from './billing.ts';
import { groupStoredTurns, type TurnWithWork } from './derive-tasks.ts';
import { messageEntryId } from './entry-ids.ts';
import { sessionKeysOf } from './file.ts';
import type { SessionMetrics, SessionSummary, TaskMetrics, TaskSummary, TurnSummary } from './schema.ts';
import { loadTurnsWithWork, withTurns } from './stored-turns.ts';
import { rewriteTaskText, withoutTurnText } from './transcript-text.ts';

/** A sub-agent's log refers to its parent by session id, and can outlive the parent's transcript. */
function hashParentSessionId(sessionId: string): string {
  return digest('parent', sessionId);
}

/**
 * In a log without ids or timestamps, task ids depend on the file name, so a moved copy has to be matched by content.
 */
function hashTaskContent({
  user_intent,
  tokens_used,
  tool_calls,
}: Pick<TaskSummary, 'user_intent' | 'tokens_used' | 'tool_calls'>): string {
  return digest('content', user_intent, tokens_used, tool_calls);
}

function hashTurnContent(turn: TurnSummary): string {
  return hashTaskContent({ ...turn, user_intent: turn.text });
}

/** Hashes that identify this session's content in a resumed session, a fork, a moved log or a sub-agent's log. */
export function identifyingHashes(session: SessionSummary): string[] {
  const { session_id, turns = [], task_metrics, time_source } = session;
  const ofTask = (task: TaskSummary): string[] => [
    task.id,
    ...responseIdsOf(task.responses),
    ...task.user_signals.map(({ id }) => messageEntryId(id)),
    ...(time_source === 'file' && task.user_intent !== '' ? [hashTaskContent(task)] : []),
  ];
  const ofTurn = (turn: TurnSummary): string[] => [
    messageEntryId(turn.id),
    ...(time_source === 'file' && turn.text !== '' ? [hashTurnContent(turn)] : []),
  ];
  const parts = [...task_metrics.flatMap(ofTask), ...turns.flatMap(ofTurn)];
  return [...new Set([hashParentSessionId(session_id), ...sessionKeysOf(session).slice(1), ...parts])];
}

/** The hashes that forgetting looks for in a session, apart from its keys and the ids of its responses. */
export function forgettableHashes(metrics: SessionMetrics): string[] {
  const { parent_session_id: parent, turns = [], task_metrics: tasks, time_source } = metrics;
  const messages = [...turns, ...tasks.flatMap((task) => [...task.user_signals, ...task.lesson_facts.messages])];
  return [
    ...(parent === null ? [] : [hashParentSessionId(parent)]),
    ...tasks.flatMap((task) => [task.id, hashTaskContent(task)]),
    ...(time_source === 'file' ? turns.map(hashTurnContent) : []),
    ...Array.from(new Set(messages.map(({ id }) => id)), messageEntryId),
  ];
}

export interface SessionIdentity extends Pick<SessionSummary, 'session_key' | 'earlier_keys'> {
  parent_session_id?: string | null;
}

/** A sub-agent's session is forgotten with its parent. */
export function isForgottenSession(session: SessionIdentity, forgotten: ReadonlySet<string>): boolean {
  const { parent_session_id: parent = null } = session;
  return (
    sessionKeysOf(session).some((key) => forgotten.has(key)) ||
    (parent !== null && forgotten.has(hashParentSessionId(parent)))
  );
}

export function isForgottenTask(task: TaskSummary, forgotten: ReadonlySet<string>): boolean {
  return [task.id, hashTaskContent(task), ...responseIdsOf(task.responses)].some((id) => forgotten.has(id));
}

export function isForgottenEvent(event: SessionEvent, forgotten: ReadonlySet<string>): boolean {
  if (event.kind === 'prompt') return forgotten.has(messageEntryId(event.id));
  return event.kind === 'step' ? forgotten.has(event.responseId) : event.kind === 'response' && forgotten.has(event.id);
}

export function containsForgotten(session: Session, forgotten: ReadonlySet<string>): boolean {
  return (
    isForgottenSession({ session_key: sessionKeyOf(session), parent_session_id: session.parentId }, forgotten) ||
    session.earlierKeys.some(({ key }) => forgotten.has(key)) ||
    session.events.some((event) => isForgottenEvent(event, forgotten))
  );
}

function withoutForgottenMessages(task: TaskMetrics, forgotten: ReadonlySet<string>): TaskMetrics {
  const isForgotten = ({ id }: { id: string }): boolean => forgotten.has(messageEntryId(id));
  const { user_signals, lesson_facts: facts } = task;
  const forgottenMessages = facts.messages.filter(isForgotten);
  if (forgottenMessages.length === 0 && !user_signals.some(isForgotten)) return task;
  return {
    ...task,
    user_intent: forgottenMessages.some(({ line }) => line === task.line) ? '' : task.user_intent,
    user_signals: user_signals.map((signal) => (isForgotten(signal) ? { ...signal, text: '' } : signal)),
    lesson_facts: {
      ...facts,
      messages: facts.messages.map((each) => (isForgotten(each) ? { ...each, sentences: [] } : each)),
    },
  };
}

const blank = (): string => '';

/**
 * A task can hold both copied and new turns, and the new ones keep their text. Only what they quote from the others goes:
 * the reply before the message, and their findings' subjects.
 */
function withoutForgottenTurns(
  metrics: SessionMetrics,
  forgotten: ReadonlySet<string>,
  forgottenTasks: Set<TaskMetrics>,
  isCopied: (turn: TurnWithWork) => boolean,
): SessionMetrics {
  const turns = loadTurnsWithWork(metrics);
  const erased = new Set(turns.filter(isCopied));
  const quoting = new Set<TurnWithWork>();
  for (const [at, group] of groupStoredTurns(turns).entries()) {
    const hasCopy = group.turns.some((turn) => erased.has(turn));
    if (!hasCopy && !forgottenTasks.has(metrics.task_metrics[at] as TaskMetrics)) continue;
    for (const turn of group.turns) (hasCopy ? quoting : erased).add(turn);
  }
  let followsErased = false;
  const kept = turns.map((turn) => {
    const isErased = erased.has(turn);
    const wasAfterErased = followsErased;
    followsErased = isErased || (followsErased && !turn.reply);
    const isMessageForgotten = forgotten.has(messageEntryId(turn.id));
    if (!isErased && !wasAfterErased && !isMessageForgotten && !quoting.has(turn)) return turn;
    const empty = withoutTurnText(turn);
    if (isErased) return empty;
    return {
      ...turn,
      ...(wasAfterErased && turn.message && { message: empty.message }),
      ...(quoting.has(turn) && { findings: empty.findings }),
      ...(isMessageForgotten && {
        text: '',
        full_text: undefined,
        lesson_facts: { ...turn.lesson_facts, messages: empty.lesson_facts.messages },
      }),
    };
  });
  if (kept.every((turn, at) => turn === turns[at])) return metrics;
  return { ...withTurns(metrics, kept), ...(erased.size > 0 && { loaded: undefined }) };
}

/** Removes the text of forgotten sessions, of tasks copied from them and of forgotten messages. Scores are kept. */
export function withoutForgotten(metrics: SessionMetrics, forgotten: ReadonlySet<string>): SessionMetrics {
  if (forgotten.size === 0) return metrics;
  const isSessionForgotten = isForgottenSession(metrics, forgotten);
  // A log that was forgotten as a session of its own may now be read as part of this one.
  const ofForgottenLogs = new Set(
    metrics.earlier_keys?.flatMap(({ key, response }) => (forgotten.has(key) && response) || []),
  );
  const forgottenTasks = new Set(
    metrics.task_metrics.filter(
      (task) => isSessionForgotten || isForgottenTask(task, forgotten) || isForgottenTask(task, ofForgottenLogs),
    ),
  );
  if (metrics.turns) {
    const isCopied = (turn: TurnWithWork): boolean =>
      isSessionForgotten ||
      (metrics.time_source === 'file' && forgotten.has(hashTurnContent(turn))) ||
      turn.responses.some(({ id }) => forgotten.has(id) || ofForgottenLogs.has(id));
    return withoutForgottenTurns(metrics, forgotten, forgottenTasks, isCopied);
  }
  const task_metrics = metrics.task_metrics.map((task) =>
    forgottenTasks.has(task) ? rewriteTaskText(task, blank) : withoutForgottenMessages(task, forgotten),
  );
  // `loaded` does not record which task loaded each skill or rules file, so drop the whole list.
  if (isSessionForgotten || forgottenTasks.size > 0) return { ...metrics, task_metrics, loaded: undefined };
  return task_metrics.every((task, at) => task === metrics.task_metrics[at]) ? metrics : { ...metrics, task_metrics };
}
