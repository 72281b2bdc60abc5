import { digest } from '../base/digest.ts';
import type { SessionMetrics, SessionSummary, TaskMetrics, TaskSummary } from './schema.ts';
import { rewriteTask } from './transcript-text.ts';

/** The id of the failure corpus's entry for a message. */
export function messageEntryId(messageId: string): string {
  return digest('message', messageId);
}

/** A copy of a task has its id or, where the copy was split in another way, its first response. */
function namesOf({ id, responses }: TaskSummary): string[] {
  const [first] = responses;
  return first ? [id, first.id] : [id];
}

/** The ids by which a resumed or forked session shows that it repeats this one. */
export function partsOf({ task_metrics }: SessionSummary): string[] {
  const ofTask = (task: TaskSummary): string[] => [
    ...namesOf(task),
    ...task.user_signals.map(({ id }) => messageEntryId(id)),
  ];
  return [...new Set(task_metrics.flatMap(ofTask))];
}

export function isForgottenTask({ id, responses }: TaskSummary, forgotten: ReadonlySet<string>): boolean {
  return forgotten.has(id) || Array.from(responses).some((response) => forgotten.has(response.id));
}

function withoutMessages(task: TaskMetrics, forgotten: ReadonlySet<string>): TaskMetrics {
  const isForgotten = ({ id }: { id: string }): boolean => forgotten.has(messageEntryId(id));
  const { user_signals, lesson_facts: facts } = task;
  const said = facts?.messages.filter(isForgotten) ?? [];
  if (said.length === 0 && !user_signals.some(isForgotten)) return task;
  return {
    ...task,
    user_intent: said.some(({ line }) => line === task.line) ? '' : task.user_intent,
    user_signals: user_signals.map((signal) => (isForgotten(signal) ? { ...signal, text: '' } : signal)),
    lesson_facts: facts && {
      ...facts,
      messages: facts.messages.map((each) => (isForgotten(each) ? { ...each, sentences: [] } : each)),
    },
  };
}

/** The same metrics without the words of what was forgotten: the session, tasks that it repeats, or messages. The scores stay. */
export function withoutForgotten(metrics: SessionMetrics, forgotten: ReadonlySet<string>): SessionMetrics {
  if (forgotten.size === 0) return metrics;
  const isWhole = forgotten.has(metrics.session_key);
  const task_metrics = metrics.task_metrics.map((task) =>
    isWhole || isForgottenTask(task, forgotten) ? rewriteTask(task, () => '') : withoutMessages(task, forgotten),
  );
  return task_metrics.every((task, at) => task === metrics.task_metrics[at]) ? metrics : { ...metrics, task_metrics };
}
