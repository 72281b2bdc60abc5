import { isSuccess, type Outcome } from '../tasks/task.ts';

export const PASS_MARK = 0.7;

export type PassOrStop = 'pass' | 'stop';

/** A passing task's weighted sum below this value is rescaled to lie between the pass mark and this value. */
const PASS_RESCALE_CEILING = 0.75;
/**
 * A failing task's weighted sum above `start` is rescaled into this range, so that it also fails a looser gate of 0.6.
 */
const FAILING_FITNESS_RANGE = { start: 0.5, end: 0.59 };

/**
 * Whether the outcome puts a task above or below the pass mark. Null if the user answered and no external test failed.
 */
export function decidePassOrStop(task: {
  outcome: Outcome;
  outcome_reason: string;
  attended?: boolean;
}): PassOrStop | null {
  if (task.attended !== false && task.outcome_reason !== 'results_failed') return null;
  return isSuccess(task.outcome) ? 'pass' : 'stop';
}

/** Rescales a weighted sum to the given side of the pass mark, preserving the order of tasks on that side. */
export function rescaleForPassOrStop(sum: number, side: PassOrStop | null): number {
  if (side === 'pass' && sum < PASS_RESCALE_CEILING)
    return PASS_MARK + (sum / PASS_RESCALE_CEILING) * (PASS_RESCALE_CEILING - PASS_MARK);
  const { start, end } = FAILING_FITNESS_RANGE;
  if (side === 'stop' && sum > start) return start + ((sum - start) / (1 - start)) * (end - start);
  return sum;
}
