import { type FileProblem, UserError } from '../base/errors.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';
import type { Component } from '../scoring/formulas.ts';
import { decidePassOrStop } from '../scoring/pass-mark.ts';
import { meanFitness } from '../scoring/score-task.ts';
import { diagnoseTask, type TaskDiagnosis, weakestComponent } from './diagnosis.ts';
import { type TaskInSession, tasksInSession } from './distinct-tasks.ts';
import type { LocatedExplanation } from './explanation.ts';
import { explainLogGaps, rescoreAsWorstCase } from './gaps.ts';

export interface GateFailure {
  /** Null if the window's mean was judged. */
  session_id: string | null;
  fitness: number;
  weakest_component: Component;
  /** The tasks below the threshold, lowest first. */
  tasks: TaskDiagnosis[];
}

/** A run in which the agent never answered. It has no score, and fails a gate. */
export interface UnansweredRun {
  source: string;
  line: number;
}

export const NO_ANSWER_SENTENCE = 'The agent never answered.';

export interface Gate {
  threshold: number;
  judges: 'each_session' | 'window_mean';
  /** How many sessions or tasks were judged. The gate does not pass if this is 0. */
  judged: number;
  passed: boolean;
  failures: GateFailure[];
  unanswered: UnansweredRun[];
  /** Inputs that could not be judged and could change the verdict. The gate does not pass if there are any. */
  unjudged: LocatedExplanation[];
}

export type UnscoredInputs = Pick<Gate, 'unanswered' | 'unjudged'>;

/** Not the same as `!passed`: a gate that could not judge has neither passed nor failed. */
export function hasFailed({ judged, failures, unanswered }: Gate): boolean {
  return judged > 0 && failures.length + unanswered.length > 0;
}

export function unreadableFileExplanation({ path }: FileProblem): LocatedExplanation {
  return { source: path, line: null, why: 'A file could not be read, and could change the verdict.' };
}

export function validateThreshold(threshold: number | undefined): void {
  if (threshold !== undefined && !(threshold >= 0 && threshold <= 1)) {
    throw new UserError(`--fail-under must be a number from 0 to 1, not ${threshold}`);
  }
}

/**
 * A session's fitness for a gate: the mean over its tasks, capped at the fitness of any task that failed external
 * tests. In an unattended run, any task on the failing side of the pass mark caps it, so good tasks cannot hide a bad
 * one.
 */
export function gatedFitness(tasks: TaskSummary[]): number | null {
  const failing = tasks.every(({ attended }) => attended === false)
    ? tasks.filter((task) => decidePassOrStop(task) === 'stop')
    : tasks.filter(({ outcome_reason }) => outcome_reason === 'results_failed');
  const mean = meanFitness(tasks);
  return mean === null ? null : failing.reduce((lowest, task) => Math.min(lowest, task.overall_fitness), mean);
}

function findGateFailure(
  entries: TaskInSession[],
  fitness: number | null,
  threshold: number,
  session: SessionSummary | null,
): GateFailure[] {
  const hasFailedTests = session?.test_results?.passed === false;
  if (!entries[0] || fitness === null || (fitness >= threshold && !hasFailedTests)) return [];
  const low = entries
    .filter(({ task }) => task.overall_fitness < threshold || task.outcome_reason === 'results_failed')
    .sort((a, b) => a.task.overall_fitness - b.task.overall_fitness);
  const weakest_component = weakestComponent(
    low.map(({ task }) => task),
    entries[0].session.scorer,
  );
  return [{ session_id: session?.session_id ?? null, fitness, weakest_component, tasks: low.map(diagnoseTask) }];
}

/** Finds sessions that have tasks but end with a script's prompt that the agent never answered. */
export function unansweredLastPrompts(sessions: SessionSummary[]): UnansweredRun[] {
  return sessions.flatMap(({ source, unanswered_line: line }) => (line === undefined ? [] : [{ source, line }]));
}

function findDecisiveLogGaps(
  entries: TaskInSession[],
  fitnessOf: (tasks: TaskSummary[]) => number | null,
  threshold: number,
): LocatedExplanation[] {
  const passes = (some: TaskInSession[]): boolean => (fitnessOf(some.map(({ task }) => task)) ?? 0) >= threshold;
  return passes(entries) && !passes(rescoreAsWorstCase(entries)) ? explainLogGaps(entries) : [];
}

function buildGateResult(
  threshold: number,
  judges: Gate['judges'],
  judged: number,
  failures: GateFailure[],
  { unanswered, unjudged }: UnscoredInputs,
): Gate {
  const passed = judged > 0 && failures.length + unanswered.length + unjudged.length === 0;
  return { threshold, judges, judged, passed, failures, unanswered, unjudged };
}

export function judgeSessions(sessions: SessionSummary[], threshold: number, unscored: UnscoredInputs): Gate {
  const scored = sessions.filter((session) => session.task_metrics.length > 0);
  const failures = scored
    .flatMap((session) =>
      findGateFailure(tasksInSession(session), gatedFitness(session.task_metrics), threshold, session),
    )
    .sort((a, b) => a.fitness - b.fitness);
  const unjudged = scored
    .map(tasksInSession)
    .flatMap((entries) => findDecisiveLogGaps(entries, gatedFitness, threshold));
  return buildGateResult(threshold, 'each_session', scored.length, failures, {
    unanswered: [...unscored.unanswered, ...unansweredLastPrompts(sessions)],
    unjudged: [...unscored.unjudged, ...unjudged],
  });
}

export function judgeWindow(entries: TaskInSession[], threshold: number, unscored: UnscoredInputs): Gate {
  const failures = findGateFailure(entries, meanFitness(entries.map(({ task }) => task)), threshold, null);
  const unjudged = [...unscored.unjudged, ...findDecisiveLogGaps(entries, meanFitness, threshold)];
  return buildGateResult(threshold, 'window_mean', entries.length, failures, { ...unscored, unjudged });
}
