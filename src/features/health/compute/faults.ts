import { antipatternsNotInOutcome, outcomeReasonText } from '../../../analysis/diagnosis.ts';
import { antipatternTitle } from '../../../antipatterns/registry.ts';
import { getOrCompute } from '../../../base/once.ts';
import type { TaskSummary } from '../../../metrics/schema.ts';

export interface FaultCount {
  /** An antipattern's id, or the `outcome_reason` of failed tasks. */
  id: string;
  title: string;
  tasks: number;
}

function faultsOfTask(task: TaskSummary): Omit<FaultCount, 'tasks'>[] {
  return [
    ...(task.outcome === 'failed' ? [{ id: task.outcome_reason, title: outcomeReasonText(task) }] : []),
    ...antipatternsNotInOutcome(task).map((id) => ({ id, title: antipatternTitle(id) })),
  ];
}

/** The reasons why tasks failed and the antipatterns in one list, commonest first. */
export function countFaults(tasks: TaskSummary[]): FaultCount[] {
  const counts = new Map<string, FaultCount>();
  for (const task of tasks)
    for (const fault of faultsOfTask(task)) getOrCompute(counts, fault.id, () => ({ ...fault, tasks: 0 })).tasks++;
  return [...counts.values()].sort((a, b) => b.tasks - a.tasks || (a.id < b.id ? -1 : 1));
}
