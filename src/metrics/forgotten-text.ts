import { digest } from '../base/digest.ts';
import { type Session, type SessionEvent, sessionKeyOf } from '../session/session.ts';
import { responseIdsOf } from './billing.ts';
import { messageEntryId } from './entry-ids.ts';
import { sessionKeysOf } from './file.ts';
import type { SessionMetrics, SessionSummary, TaskMetrics, TaskSummary } from './schema.ts';
import { rewriteTaskText } from './transcript-text.ts';

/** A sub-agent's log refers to its parent by session id, and can outlive the parent's transcript. */
function hashParentSessionId(sessionId: string): string {
  return digest('parent', sessionId);
}

/**
 * In a log without ids or timestamps, task ids depend on the file name, so a moved copy has to be matched by content.
 */
function hashTaskContent({ user_intent, tokens_used, tool_calls }: TaskSummary): string {
  return digest('content', user_intent, tokens_used, tool_calls);
}

/** Hashes that identify this session's content in a resumed session, a fork, a moved log or a sub-agent's log. */
export function identifyingHashes(session: SessionSummary): string[] {
  const { session_id, task_metrics, time_source } = session;
  const ofTask = (task: TaskSummary): string[] => [
    task.id,
    ...responseIdsOf(task.responses),
    ...task.user_signals.map(({ id }) => messageEntryId(id)),
    ...(time_source === 'file' && task.user_intent !== '' ? [hashTaskContent(task)] : []),
  ];
  return [
    ...new Set([hashParentSessionId(session_id), ...sessionKeysOf(session).slice(1), ...task_metrics.flatMap(ofTask)]),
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
  const task_metrics = metrics.task_metrics.map((task) =>
    forgottenTasks.has(task) ? rewriteTaskText(task, () => '') : withoutForgottenMessages(task, forgotten),
  );
  // `loaded` does not record which task loaded each skill or rules file, so drop the whole list.
  if (isSessionForgotten || forgottenTasks.size > 0) return { ...metrics, task_metrics, loaded: undefined };
  return task_metrics.every((task, at) => task === metrics.task_metrics[at]) ? metrics : { ...metrics, task_metrics };
}
