import { antipatternTitle } from '../antipatterns/registry.ts';
import { addToGroup } from '../base/group.ts';
import { countOf, meanOf, round } from '../base/numbers.ts';
import type { TaskSummary } from '../metrics/schema.ts';
import { byComponent, type Component } from '../scoring/formulas.ts';
import { OUTCOMES, type Outcome } from '../tasks/task.ts';

/** A cost and its baseline, over only the tasks whose log records that cost. */
export interface CostVersusBaseline {
  tasks: number;
  mean: number | null;
  mean_baseline: number | null;
  tasks_over_baseline: number;
}

export interface AntipatternCount {
  id: string;
  /** The number of tasks in which it was found. */
  count: number;
  title: string;
  advice: string;
}

/** Summary figures for any set of tasks, such as one session or a month. */
export interface TasksOverview {
  /** Each component's mean, and the number of tasks whose log records it. */
  components: Record<Component, { mean: number | null; tasks: number }>;
  tokens: CostVersusBaseline;
  seconds: CostVersusBaseline;
  /** Tasks with at least one of each. */
  tasks_with: Record<'frustration' | 'pushback' | 'positive' | 'interruption' | 'rejection', number>;
  outcomes: Record<Outcome, number>;
  common_antipatterns: AntipatternCount[];
}

function summariseCost(
  tasks: TaskSummary[],
  usedBy: (task: TaskSummary) => number | null,
  baselineOf: (task: TaskSummary) => number,
): CostVersusBaseline {
  const recorded = tasks.filter((task) => usedBy(task) !== null);
  return {
    tasks: recorded.length,
    mean: round(meanOf(recorded, usedBy), 2),
    mean_baseline: round(meanOf(recorded, baselineOf), 2),
    tasks_over_baseline: countOf(recorded, (task) => (usedBy(task) ?? 0) > baselineOf(task)),
  };
}

export function antipatternCounts(tasks: TaskSummary[]): AntipatternCount[] {
  const found = new Map<string, TaskSummary[]>();
  for (const task of tasks) for (const id of task.antipatterns_detected) addToGroup(found, id, task);
  return [...found]
    .map(([id, own]) => ({
      id,
      count: own.length,
      title: antipatternTitle(id),
      advice: own.at(-1)?.findings.findLast((finding) => finding.id === id)?.advice ?? '',
    }))
    .sort((a, b) => b.count - a.count || (a.id < b.id ? -1 : 1));
}

export function summariseTasks(tasks: TaskSummary[]): TasksOverview {
  const countTasks = (count: (task: TaskSummary) => number | boolean): number => countOf(tasks, count);
  return {
    components: byComponent((component) => ({
      mean: round(meanOf(tasks, (task) => task[component])),
      tasks: countTasks((task) => task[component] !== null),
    })),
    tokens: summariseCost(
      tasks,
      (task) => task.tokens_used,
      (task) => task.baseline_tokens,
    ),
    seconds: summariseCost(
      tasks,
      (task) => task.wall_time,
      (task) => task.baseline_seconds,
    ),
    tasks_with: {
      frustration: countTasks((task) => task.frustration_count),
      pushback: countTasks((task) => task.pushback_count),
      positive: countTasks((task) => task.positive_count),
      interruption: countTasks((task) => task.interruptions),
      rejection: countTasks((task) => task.rejections),
    },
    outcomes: Object.fromEntries(
      OUTCOMES.map((outcome) => [outcome, countTasks((task) => task.outcome === outcome)]),
    ) as TasksOverview['outcomes'],
    common_antipatterns: antipatternCounts(tasks),
  };
}
