import type { TaskSummary } from '../metrics/schema.ts';
import { COMPONENT_NAMES } from '../scoring/component-names.ts';
import { COMPONENTS } from '../scoring/formulas.ts';
import type { SessionTasks } from './session-work.ts';
import { UNIT_SCALES, type Unit } from './units.ts';

export interface MeasureInfo {
  id: string;
  title: string;
  unit: Unit;
  /** 1 if higher is better, -1 if lower is better. */
  better: 1 | -1;
}

/**
 * A figure that drift, comparisons and guards compute from tasks, as the sum of amounts divided by the sum of weights.
 */
export interface Measure extends MeasureInfo {
  /** Null if the log does not record it. */
  amount(task: TaskSummary): number | null;
  /** Defaults to 1. */
  weight?(task: TaskSummary): number;
}

type NumericTaskField = {
  [Key in keyof TaskSummary]-?: TaskSummary[Key] extends number | null ? Key : never;
}[keyof TaskSummary];

function createScoreMeasure(id: string, title: string, field: NumericTaskField): Measure {
  return { id, title, unit: 'score', better: 1, amount: (task) => task[field] };
}

function createRateMeasure(
  name: string,
  title: string,
  better: 1 | -1,
  has: (task: TaskSummary) => number | boolean,
): Measure {
  return { id: `${name}_rate`, title, unit: 'share', better, amount: (task) => (has(task) ? 1 : 0) };
}

export const FITNESS_MEASURE: Measure = createScoreMeasure('fitness', 'fitness', 'overall_fitness');
export const PUSHBACK_RATE_MEASURE: Measure = createRateMeasure(
  'pushback',
  'tasks with pushback',
  -1,
  (task) => task.pushback_count,
);
/** Counts the steps whose status the log records. */
function countStepsWithStatus(task: TaskSummary): number {
  return task.tool_calls - (task.unrecorded_statuses ?? 0);
}

export const CONFORMANCE_MEASURE: Measure = {
  id: 'conformance',
  title: 'tool calls that worked',
  unit: 'score',
  better: 1,
  amount: (task) =>
    task.unrecorded_statuses === task.tool_calls ? null : countStepsWithStatus(task) - task.failed_tool_calls,
  weight: countStepsWithStatus,
};
export const TOKENS_MEASURE: Measure = {
  id: 'tokens',
  title: 'tokens per task',
  unit: 'tokens',
  better: -1,
  amount: (task) => task.tokens_used,
};

/**
 * Step tokens are measured from the growth of the next prompt, so they are correct even if the log undercounts output.
 */
export const STEP_TOKENS_MEASURE: Measure = {
  ...TOKENS_MEASURE,
  amount: (task) => task.step_tokens,
  weight: (task) => Math.sign(task.tool_calls),
};

/** Needs tasks from `withTaskSpend`. */
export const SPEND_MEASURE: Measure = {
  id: 'spend_per_task',
  title: 'spend per task',
  unit: 'dollars',
  better: -1,
  amount: (task) => task.spend_usd ?? null,
};

export const PROMPT_SPEND_MEASURE: Measure = { ...SPEND_MEASURE, amount: (task) => task.prompt_spend_usd ?? null };

export const MEASURES: readonly Measure[] = [
  FITNESS_MEASURE,
  ...COMPONENTS.map((component) => createScoreMeasure(component, COMPONENT_NAMES[component], component)),
  createScoreMeasure('semantic_similarity', 'work on topic', 'semantic_similarity'),
  CONFORMANCE_MEASURE,
  PUSHBACK_RATE_MEASURE,
  createRateMeasure('frustration', 'tasks with frustration', -1, (task) => task.frustration_count),
  createRateMeasure('positive', 'tasks with praise', 1, (task) => task.positive_count),
  createRateMeasure('interruption', 'tasks you interrupted', -1, (task) => task.interruptions),
  createRateMeasure('rejection', 'tasks with a refused step', -1, (task) => task.rejections),
  createRateMeasure('unverified', 'tasks left unchecked', -1, (task) => task.outcome === 'unverified'),
  createRateMeasure('failed', 'tasks that failed', -1, (task) => task.outcome === 'failed'),
  createRateMeasure('antipattern', 'tasks with a bad habit', -1, (task) => task.antipatterns_detected.length),
  TOKENS_MEASURE,
  SPEND_MEASURE,
  { id: 'wall_time', title: 'time per task', unit: 'seconds', better: -1, amount: (task) => task.wall_time },
];

/** The measures that drift tracks and a baseline file stores. */
export const HEADLINE_MEASURES: readonly Measure[] = [
  FITNESS_MEASURE,
  CONFORMANCE_MEASURE,
  PUSHBACK_RATE_MEASURE,
  TOKENS_MEASURE,
];

/** Conformance is tested as a score, but reads better as a percentage. */
export function displayUnitOf({ metric, unit }: { metric: string; unit: Unit }): Unit {
  return metric === CONFORMANCE_MEASURE.id ? 'share' : unit;
}

export interface MeasureTotal {
  value: number | null;
  amount: number;
  weight: number;
  /** The number of tasks that record the measure. */
  tasks: number;
}

export function computeMeasureTotal(tasks: TaskSummary[], measure: Measure): MeasureTotal {
  let [amount, weight, recorded] = [0, 0, 0];
  for (const task of tasks) {
    const taskAmount = measure.amount(task);
    if (taskAmount === null) continue;
    amount += taskAmount;
    weight += measure.weight?.(task) ?? 1;
    recorded++;
  }
  return { value: weight > 0 ? amount / weight : null, amount, weight, tasks: recorded };
}

export interface MeasuredSession extends SessionTasks {
  /** On the scale of the measure's unit. */
  value: number;
  /** Its weight in a mean: its tasks or steps. Costs are compared on a log scale, where each session counts once. */
  weight: number;
}

/** One value per session. Skips sessions that do not record the measure. */
export function measureSessions(work: SessionTasks[], measure: Measure): MeasuredSession[] {
  const { to, isLog } = UNIT_SCALES[measure.unit];
  const observations: MeasuredSession[] = [];
  for (const { session, tasks, time } of work) {
    const { value, weight } = computeMeasureTotal(tasks, measure);
    if (value !== null) observations.push({ session, tasks, time, value: to(value), weight: isLog ? 1 : weight });
  }
  return observations;
}

export function measuredValues(observations: MeasuredSession[]): number[] {
  return observations.map(({ value }) => value);
}

export function undercountsOutput({ session }: Pick<SessionTasks, 'session'>): boolean {
  return session.totals.output_is_lower_bound;
}

/** Leaves output out of tokens and spend if any of the sessions undercounts output. */
export function comparableMeasure(measure: Measure, work: SessionTasks[]): Measure {
  if ((measure !== TOKENS_MEASURE && measure !== SPEND_MEASURE) || !work.some(undercountsOutput)) return measure;
  return measure === TOKENS_MEASURE ? STEP_TOKENS_MEASURE : PROMPT_SPEND_MEASURE;
}
