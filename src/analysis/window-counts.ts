import { countOf, round } from '../base/numbers.ts';
import { filesChangedIn } from '../metrics/summary.ts';
import { meanFitness } from '../scoring/score-task.ts';
import { distinctSessions, type TaskInSession } from './distinct-tasks.ts';
import { CONFORMANCE_MEASURE, computeMeasureTotal, TOKENS_MEASURE, undercountsOutput } from './measures.ts';
import { filterByVersion, newestVersion } from './scoring-versions.ts';
import type { Selection } from './selection.ts';
import { formatLocalDate, isInWindow, previousWindow, type Window } from './window.ts';

/** What happened in one window, in counts. */
export interface WindowCounts {
  from: string;
  until: string;
  sessions: number;
  tasks: number;
  avg_fitness: number | null;
  tasks_with_pushback: number;
  tasks_failed: number;
  tasks_with_edits: number;
  /** Of the tasks with edits. */
  tasks_unchecked: number;
  /** The steps whose status the logs record. */
  steps: number;
  steps_worked: number;
  avg_tokens: number | null;
  /** Some of the logs undercount output. */
  tokens_are_lower_bound: boolean;
}

export interface CountsByWindow {
  current: WindowCounts;
  /** Null if the window before has no tasks that were scored in the same way. */
  previous: WindowCounts | null;
}

/** `entries` are the tasks of that window. */
export function countWindow(entries: TaskInSession[], { start, end }: Pick<Window, 'start' | 'end'>): WindowCounts {
  const tasks = entries.map(({ task }) => task);
  const steps = computeMeasureTotal(tasks, CONFORMANCE_MEASURE);
  return {
    from: formatLocalDate(start),
    until: formatLocalDate(end - 1),
    sessions: distinctSessions(entries).length,
    tasks: tasks.length,
    avg_fitness: meanFitness(tasks),
    tasks_with_pushback: countOf(tasks, (task) => task.pushback_count > 0),
    tasks_failed: countOf(tasks, ({ outcome }) => outcome === 'failed'),
    tasks_with_edits: countOf(tasks, (task) => filesChangedIn(task) > 0 || task.outcome === 'unverified'),
    tasks_unchecked: countOf(tasks, ({ outcome }) => outcome === 'unverified'),
    steps: steps.weight,
    steps_worked: steps.amount,
    avg_tokens: round(computeMeasureTotal(tasks, TOKENS_MEASURE).value, 2),
    tokens_are_lower_bound: entries.some(undercountsOutput),
  };
}

export function countBothWindows({ history, current, window }: Selection): CountsByWindow {
  const before = previousWindow(window);
  const version = newestVersion(current);
  const hasOneVersion = filterByVersion(current, version).length === current.length;
  const earlier = filterByVersion(history, version).filter(({ time }) => isInWindow(time, before));
  return {
    current: countWindow(current, window),
    previous: hasOneVersion && earlier.length > 0 ? countWindow(earlier, before) : null,
  };
}
