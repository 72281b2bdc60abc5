import { digest } from '../base/digest.ts';
import type { LessonFacts, TaskMetrics } from './schema.ts';

/** A task's id can change as its session grows, but the id of its first response is stable. */
function stableIdOf(task: TaskMetrics): string {
  return task.responses[0]?.id ?? task.id;
}

export function messageEntryId(messageId: string): string {
  return digest('message', messageId);
}

export function findingEntryId(task: TaskMetrics, antipattern: string): string {
  return digest('antipattern', stableIdOf(task), antipattern);
}

export function commandEntryId(
  task: TaskMetrics,
  { failed, worked }: LessonFacts['corrected_commands'][number],
): string {
  return digest('command', stableIdOf(task), `command ${failed}\n${worked}`);
}

export function assertionEntryId(sessionKey: string, assertion: string): string {
  return digest('assertion', sessionKey, assertion);
}
