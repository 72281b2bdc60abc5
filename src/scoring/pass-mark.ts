import { isSuccess, type Outcome } from '../tasks/task.ts';

export const PASS_MARK = 0.7;

export type PassMarkSide = 'pass' | 'stop';

/** A passing task's weighted sum below this value is rescaled to lie between the pass mark and this value. */
const PASS_RANGE_END = 0.75;
/**
 * A failing task's weighted sum above `start` is rescaled into this range, so that it also fails a looser gate of 0.6.
 */
const STOP_RANGE = { start: 0.5, end: 0.59 };

/**
 * Returns null for a task that the user answered, unless external test results failed, which overrides their answer.
 */
export function passMarkSide(task: {
  outcome: Outcome;
  outcome_reason: string;
  attended?: boolean;
}): PassMarkSide | null {
  if (task.attended !== false && task.outcome_reason !== 'results_failed') return null;
  return isSuccess(task.outcome) ? 'pass' : 'stop';
}

/** Rescales a weighted sum to the given side of the pass mark, preserving the order of tasks on that side. */
export function scaleToSide(sum: number, side: PassMarkSide | null): number {
  if (side === 'pass' && sum < PASS_RANGE_END) return PASS_MARK + (sum / PASS_RANGE_END) * (PASS_RANGE_END - PASS_MARK);
  const { start, end } = STOP_RANGE;
  if (side === 'stop' && sum > start) return start + ((sum - start) / (1 - start)) * (end - start);
  return sum;
}
