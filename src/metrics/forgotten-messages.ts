import { digest } from '../base/digest.ts';
import type { SessionMetrics, TaskMetrics } from './schema.ts';

/** The id of the failure corpus's entry for a message. */
export function messageEntryId(messageId: string): string {
  return digest('message', messageId);
}

/** The same metrics without the words of the messages whose entries were forgotten. The scores stay. */
export function withoutMessages(metrics: SessionMetrics, entryIds: ReadonlySet<string>): SessionMetrics {
  const isForgotten = ({ id }: { id: string }): boolean => entryIds.has(messageEntryId(id));
  const blanked = (task: TaskMetrics): TaskMetrics => {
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
  };
  const task_metrics = entryIds.size === 0 ? metrics.task_metrics : metrics.task_metrics.map(blanked);
  return task_metrics.every((task, at) => task === metrics.task_metrics[at]) ? metrics : { ...metrics, task_metrics };
}
