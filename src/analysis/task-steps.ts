import type { StepFigures } from '../metrics/schema.ts';
import { stepFiguresOf } from '../metrics/summary.ts';
import type { TaskInSession } from './distinct-tasks.ts';

export interface TaskWithSteps<Step = StepFigures> extends TaskInSession {
  steps: Step[];
}

/** A fork's task may have lost its first turns to the session that it repeats. */
export function withOwnSteps<Step>(entry: TaskInSession, steps: Step[]): TaskWithSteps<Step> {
  return {
    ...entry,
    steps: steps.length > entry.task.tool_calls ? steps.slice(steps.length - entry.task.tool_calls) : steps,
  };
}

/** Reads the figures of a task's steps from the index. A year of steps would not fit in memory, so do not keep them. */
export function withStepFigures(entry: TaskInSession): TaskWithSteps {
  return withOwnSteps(entry, stepFiguresOf(entry.session.task_metrics[entry.number - 1] ?? entry.task));
}
