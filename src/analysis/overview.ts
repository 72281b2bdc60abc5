import { antipatternTitle } from '../antipatterns/registry.ts';
import { addToGroup } from '../base/group.ts';
import { knownValues, meanOfKnown, round } from '../base/numbers.ts';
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

function summariseCost(pairs: [used: number | null, baseline: number][]): CostVersusBaseline {
  const recorded = pairs.filter(([used]) => used !== null);
  return {
    tasks: recorded.length,
    mean: round(meanOfKnown(recorded.map(([used]) => used)), 2),
    mean_baseline: round(meanOfKnown(recorded.map(([, baseline]) => baseline)), 2),
    tasks_over_baseline: recorded.filter(([used, baseline]) => (used ?? 0) > baseline).length,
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
  const countTasks = (count: (task: TaskSummary) => number | boolean): number => tasks.filter(count).length;
  return {
    components: byComponent((component) => {
      const values = knownValues(tasks.map((task) => task[component]));
      return { mean: round(meanOfKnown(values)), tasks: values.length };
    }),
    tokens: summariseCost(tasks.map((task) => [task.tokens_used, task.baseline_tokens])),
    seconds: summariseCost(tasks.map((task) => [task.wall_time, task.baseline_seconds])),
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
