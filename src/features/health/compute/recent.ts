import { distinctSessions, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import {
  CONFORMANCE_MEASURE,
  computeMeasureTotal,
  FITNESS_MEASURE,
  PUSHBACK_RATE_MEASURE,
  TOKENS_MEASURE,
  undercountsOutput,
} from '../../../analysis/measures.ts';
import { addDays, formatLocalDate } from '../../../analysis/window.ts';
import { round } from '../../../base/numbers.ts';

export interface RecentFigures {
  from: string;
  sessions: number;
  tasks: number;
  avg_fitness: number | null;
  conformance: number | null;
  steps: number;
  pushback_rate: number | null;
  tasks_with_pushback: number;
  avg_tokens: number | null;
  /** Some of the logs undercount output. */
  tokens_are_lower_bound: boolean;
}

/** Covers the last 1, 7 and 30 days up to `end`, regardless of the window's length. */
export function computeRecentFigures(
  history: TaskInSession[],
  end: number,
): Record<'day' | 'week' | 'month', RecentFigures> {
  const last = (days: number): RecentFigures => {
    const start = addDays(end, -days);
    const entries = history.filter(({ time }) => time >= start);
    const tasks = entries.map(({ task }) => task);
    const [conformance, pushback] = [
      computeMeasureTotal(tasks, CONFORMANCE_MEASURE),
      computeMeasureTotal(tasks, PUSHBACK_RATE_MEASURE),
    ];
    return {
      from: formatLocalDate(start),
      sessions: distinctSessions(entries).length,
      tasks: tasks.length,
      avg_fitness: round(computeMeasureTotal(tasks, FITNESS_MEASURE).value, 6),
      conformance: round(conformance.value, 6),
      steps: conformance.weight,
      pushback_rate: round(pushback.value, 6),
      tasks_with_pushback: pushback.amount,
      avg_tokens: round(computeMeasureTotal(tasks, TOKENS_MEASURE).value, 2),
      tokens_are_lower_bound: entries.some(undercountsOutput),
    };
  };
  return { day: last(1), week: last(7), month: last(30) };
}
