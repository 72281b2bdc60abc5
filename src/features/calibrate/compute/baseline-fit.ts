import { quantile } from 'simple-statistics';
import { argMax, inclusiveRange, total } from '../../../base/numbers.ts';
import type { TaskSummary } from '../../../metrics/schema.ts';
import { type Baselines, type CostBaseline, taskSize } from '../../../scoring/calibration.ts';

export const MIN_TASKS_TO_FIT = 30;
/** With fewer tasks, or tasks of similar size, the exponent would fit noise, so only the base is fitted. */
const MIN_TASKS_FOR_EXPONENT = 100;
const MIN_SIZE_RATIO_FOR_EXPONENT = 3;
/** Cost varies widely among tasks that went well, so only the costliest tenth should lose points for it. */
const BASELINE_COST_QUANTILE = 0.9;

export interface BaselineFit {
  /** The number of tasks used for the fit. */
  tasks: number;
  /** Null if there are too few tasks. */
  baseline: CostBaseline | null;
}

/** Quantile regression of log cost on log size: for each exponent, the best base is a quantile of the residuals. */
function fitBaseline(points: { size: number; cost: number | null }[], current: CostBaseline): BaselineFit {
  const logs = points.flatMap(({ size, cost }) => (cost ? [{ x: Math.log(size), y: Math.log(cost) }] : []));
  if (logs.length < MIN_TASKS_TO_FIT) return { tasks: logs.length, baseline: null };
  const sizes = logs.map(({ x }) => x);
  const isVaried = quantile(sizes, 0.9) - quantile(sizes, 0.1) >= Math.log(MIN_SIZE_RATIO_FOR_EXPONENT);
  const exponents =
    isVaried && logs.length >= MIN_TASKS_FOR_EXPONENT ? inclusiveRange(0.5, 1.5, 0.01) : [current.exponent];
  const fits = exponents.map((exponent) => {
    const residuals = logs.map(({ x, y }) => y - exponent * x);
    const intercept = quantile(residuals, BASELINE_COST_QUANTILE);
    const loss = total(
      residuals.map(
        (each) => (each - intercept) * (each > intercept ? BASELINE_COST_QUANTILE : BASELINE_COST_QUANTILE - 1),
      ),
    );
    return { baseline: { base: Number(Math.exp(intercept).toPrecision(3)), exponent }, loss };
  });
  return { tasks: logs.length, baseline: argMax(fits, ({ loss }) => -loss).baseline };
}

/** Fits baselines to the 90th percentile of the cost of tasks without pushback. */
export function fitBaselines(tasks: TaskSummary[], current: Baselines): Record<keyof Baselines, BaselineFit> {
  const withoutPushback = tasks.filter((task) => task.pushback_count === 0);
  const points = (key: 'tokens_used' | 'wall_time'): { size: number; cost: number | null }[] =>
    withoutPushback.map((task) => ({ size: taskSize(task), cost: task[key] }));
  return {
    tokens: fitBaseline(points('tokens_used'), current.tokens),
    seconds: fitBaseline(points('wall_time'), current.seconds),
  };
}
