import { antipatternTitle } from '../antipatterns/registry.ts';
import { addToGroup } from '../base/group.ts';
import { round } from '../base/numbers.ts';
import type { TaskSummary } from '../metrics/schema.ts';
import { byComponent, COMPONENTS, type Component } from '../scoring/formulas.ts';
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

/** The mean of the values that are not null. */
class RunningMean {
  count: number = 0;
  private sum: number = 0;

  add(value: number | null): void {
    if (value === null) return;
    this.count++;
    this.sum += value;
  }

  result(digits?: number): number | null {
    return this.count === 0 ? null : round(this.sum / this.count, digits);
  }
}

class RunningCost {
  private readonly used: RunningMean = new RunningMean();
  private readonly baseline: RunningMean = new RunningMean();
  private over: number = 0;

  add(used: number | null, baseline: number): void {
    if (used === null) return;
    this.used.add(used);
    this.baseline.add(baseline);
    if (used > baseline) this.over++;
  }

  result(): CostVersusBaseline {
    const { used, baseline, over } = this;
    return { tasks: used.count, mean: used.result(2), mean_baseline: baseline.result(2), tasks_over_baseline: over };
  }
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

/** Goes through the tasks once, which for a year of them is several times quicker than once for each figure. */
export function summariseTasks(tasks: TaskSummary[]): TasksOverview {
  const components = byComponent(() => new RunningMean());
  const [tokens, seconds] = [new RunningCost(), new RunningCost()];
  const tasks_with = { frustration: 0, pushback: 0, positive: 0, interruption: 0, rejection: 0 };
  const outcomes = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as TasksOverview['outcomes'];
  for (const task of tasks) {
    for (const component of COMPONENTS) components[component].add(task[component]);
    tokens.add(task.tokens_used, task.baseline_tokens);
    seconds.add(task.wall_time, task.baseline_seconds);
    if (task.frustration_count > 0) tasks_with.frustration++;
    if (task.pushback_count > 0) tasks_with.pushback++;
    if (task.positive_count > 0) tasks_with.positive++;
    if (task.interruptions > 0) tasks_with.interruption++;
    if (task.rejections > 0) tasks_with.rejection++;
    outcomes[task.outcome]++;
  }
  return {
    components: byComponent((component) => ({
      mean: components[component].result(),
      tasks: components[component].count,
    })),
    tokens: tokens.result(),
    seconds: seconds.result(),
    tasks_with,
    outcomes,
    common_antipatterns: antipatternCounts(tasks),
  };
}
