import { UserError } from '../base/errors.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { Component } from '../scoring/formulas.ts';
import { meanFitness } from '../scoring/score-task.ts';
import { pointerTo, type TaskPointer, weakestComponent } from './diagnosis.ts';
import { type TaskInSession, tasksOf } from './distinct-tasks.ts';

export interface GateFailure {
  /** Null where the window's mean was judged. */
  session_id: string | null;
  fitness: number;
  weakest_component: Component;
  /** The tasks below the threshold, lowest first. */
  tasks: TaskPointer[];
}

export interface Gate {
  threshold: number;
  judges: 'each_session' | 'window_mean';
  /** How many sessions or tasks were judged. With none, the gate has not passed. */
  judged: number;
  passed: boolean;
  failures: GateFailure[];
}

export function checkThreshold(threshold: number | undefined): void {
  if (threshold !== undefined && !(threshold >= 0 && threshold <= 1)) {
    throw new UserError(`--fail-under must be a number from 0 to 1, not ${threshold}`);
  }
}

function failureOf(entries: TaskInSession[], threshold: number, sessionId: string | null): GateFailure[] {
  const tasks = entries.map(({ task }) => task);
  const fitness = meanFitness(tasks);
  if (!entries[0] || fitness === null || fitness >= threshold) return [];
  const low = entries
    .filter(({ task }) => task.overall_fitness < threshold)
    .sort((a, b) => a.task.overall_fitness - b.task.overall_fitness);
  const weakest_component = weakestComponent(
    low.map(({ task }) => task),
    entries[0].session.scorer,
  );
  return [{ session_id: sessionId, fitness, weakest_component, tasks: low.map(pointerTo) }];
}

function gateOf(threshold: number, judges: Gate['judges'], judged: number, failures: GateFailure[]): Gate {
  return { threshold, judges, judged, passed: judged > 0 && failures.length === 0, failures };
}

export function judgeSessions(sessions: SessionSummary[], threshold: number): Gate {
  const scored = sessions.filter((session) => session.task_metrics.length > 0);
  const failures = scored.flatMap((session) => failureOf(tasksOf(session), threshold, session.session_id));
  return gateOf(
    threshold,
    'each_session',
    scored.length,
    failures.sort((a, b) => a.fitness - b.fitness),
  );
}

export function judgeWindow(entries: TaskInSession[], threshold: number): Gate {
  return gateOf(threshold, 'window_mean', entries.length, failureOf(entries, threshold, null));
}
