import { lastPathSegment } from '../base/path.ts';
import { MESSAGE_LENGTH } from '../signals/signal.ts';
import type { LessonFacts, SessionSummary, TaskMetrics, TaskSummary } from './schema.ts';

type Rewrite = (text: string, limit: number, keep?: 'end') => string;

const REPLY_LENGTH = 200;
const DESCRIPTION_LENGTH = 160;

function rewriteFacts({ messages, corrected_commands, programs }: LessonFacts, rewrite: Rewrite): LessonFacts {
  const rewriteAll = (texts: string[], limit: number): string[] => texts.flatMap((text) => rewrite(text, limit) || []);
  return {
    messages: messages.map((message) => ({ ...message, sentences: rewriteAll(message.sentences, MESSAGE_LENGTH) })),
    corrected_commands: corrected_commands.map((command) => ({
      ...command,
      failed: rewrite(command.failed, DESCRIPTION_LENGTH),
      worked: rewrite(command.worked, DESCRIPTION_LENGTH),
    })),
    programs: rewriteAll(programs, DESCRIPTION_LENGTH),
  };
}

/** This function, `rewriteFacts` and `rewriteText` are the only places that list the fields holding transcript text. */
export function rewriteTask<Task extends TaskSummary | TaskMetrics>(task: Task, rewrite: Rewrite): Task {
  return {
    ...task,
    user_intent: rewrite(task.user_intent, MESSAGE_LENGTH),
    findings: task.findings.map((finding) => ({ ...finding, subject: rewrite(finding.subject, DESCRIPTION_LENGTH) })),
    user_signals: task.user_signals.map((signal) => ({
      ...signal,
      text: rewrite(signal.text, MESSAGE_LENGTH),
      previous_reply: rewrite(signal.previous_reply ?? '', REPLY_LENGTH, 'end'),
    })),
    ...('execution_trace' in task && {
      execution_trace: task.execution_trace.map((step) => ({
        ...step,
        description: rewrite(step.description, DESCRIPTION_LENGTH),
      })),
      lesson_facts: rewriteFacts(task.lesson_facts, rewrite),
    }),
  };
}

export function rewriteText<Metrics extends SessionSummary>(metrics: Metrics, rewrite: Rewrite): Metrics {
  return {
    ...metrics,
    loaded: metrics.loaded?.map((each) => ({ ...each, name: rewrite(each.name, DESCRIPTION_LENGTH) })),
    task_metrics: metrics.task_metrics.map((task) => rewriteTask(task, rewrite)),
  };
}

/** Whether `withoutText` would remove anything. */
export function hasText(metrics: SessionSummary): boolean {
  let hasAny = metrics.project_path !== null || metrics.source !== lastPathSegment(metrics.source);
  rewriteText(metrics, (text) => {
    hasAny ||= text !== '';
    return text;
  });
  return hasAny;
}

/** Makes metrics safe to commit or share by removing transcript text and, unless `keepsPaths` is set, paths. */
export function withoutText<Metrics extends SessionSummary>(metrics: Metrics, keepsPaths: boolean = false): Metrics {
  if (keepsPaths) return { ...rewriteText(metrics, () => ''), loaded: undefined };
  const results = metrics.test_results;
  return {
    ...rewriteText(metrics, () => ''),
    source: lastPathSegment(metrics.source),
    project_path: null,
    loaded: undefined,
    ...(results && { test_results: { ...results, files: results.files.map(lastPathSegment) } }),
  };
}
