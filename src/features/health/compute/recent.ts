import { sessionsOf, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import {
  CONFORMANCE,
  FITNESS,
  measureTotal,
  PUSHBACK_RATE,
  TOKENS,
  undercountsOutput,
} from '../../../analysis/measures.ts';
import { addDays, localDate } from '../../../analysis/window.ts';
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
export function recentFigures(history: TaskInSession[], end: number): Record<'day' | 'week' | 'month', RecentFigures> {
  const last = (days: number): RecentFigures => {
    const start = addDays(end, -days);
    const entries = history.filter(({ time }) => time >= start);
    const tasks = entries.map(({ task }) => task);
    const [conformance, pushback] = [measureTotal(tasks, CONFORMANCE), measureTotal(tasks, PUSHBACK_RATE)];
    return {
      from: localDate(start),
      sessions: sessionsOf(entries).length,
      tasks: tasks.length,
      avg_fitness: round(measureTotal(tasks, FITNESS).value, 6),
      conformance: round(conformance.value, 6),
      steps: conformance.weight,
      pushback_rate: round(pushback.value, 6),
      tasks_with_pushback: pushback.amount,
      avg_tokens: round(measureTotal(tasks, TOKENS).value, 2),
      tokens_are_lower_bound: entries.some(undercountsOutput),
    };
  };
  return { day: last(1), week: last(7), month: last(30) };
}
