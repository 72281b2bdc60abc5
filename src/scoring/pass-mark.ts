import { isSuccess, type Outcome } from '../tasks/task.ts';

export const PASS_MARK = 0.7;

export type PassMarkSide = 'pass' | 'stop';

/** A weighted sum under this is scaled to lie between the pass mark and it. */
const PASS_RANGE_END = 0.75;
/** A weighted sum over the start is scaled into this range, so that a looser gate of 0.6 stops it too. */
const STOP_RANGE = { start: 0.5, end: 0.59 };

/** Null for a task that a person answered, unless tests outside the run failed, which outweighs what they said. */
export function passMarkSide(task: {
  outcome: Outcome;
  outcome_reason: string;
  attended?: boolean;
}): PassMarkSide | null {
  if (task.attended !== false && task.outcome_reason !== 'results_failed') return null;
  return isSuccess(task.outcome) ? 'pass' : 'stop';
}

/** Moves a weighted sum to its side of the pass mark. Tasks on one side keep their order. */
export function scaleToSide(sum: number, side: PassMarkSide | null): number {
  if (side === 'pass' && sum < PASS_RANGE_END) return PASS_MARK + (sum / PASS_RANGE_END) * (PASS_RANGE_END - PASS_MARK);
  const { start, end } = STOP_RANGE;
  if (side === 'stop' && sum > start) return start + ((sum - start) / (1 - start)) * (end - start);
  return sum;
}
