import type { TaskActivity, TaskRef } from '../../../lessons/records.ts';

/**
 * Finds the records whose task is gone because a boundary moved, and gives each the task that now holds that work.
 * Otherwise the old task would count as one more. `before` and `after` are the session's tasks, oldest first.
 */
export function moveToCurrentTasks<Row extends TaskRef & { at: string }>(
  records: Row[],
  before: TaskActivity[],
  after: TaskActivity[],
): Row[] {
  const current = new Set(after.map(({ task_id }) => task_id));
  const starts = new Map(before.map(({ task_id, at }) => [task_id, at]));
  return records.flatMap((record) => {
    if (record.task_id === null || current.has(record.task_id)) return [];
    const time = starts.get(record.task_id) ?? record.at;
    const task = after.findLast(({ at }) => at <= time) ?? after[0];
    return task ? { ...record, task_id: task.task_id } : [];
  });
}
