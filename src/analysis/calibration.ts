import { quantileSorted } from 'simple-statistics';
import { known, round } from '../base/numbers.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { Baselines } from '../scoring/calibration.ts';
import { byComponent, type Weights } from '../scoring/formulas.ts';
import { PASS_MARK } from '../scoring/pass-mark.ts';
import { meanFitness, scoreTask, type Yardstick } from '../scoring/score-task.ts';
import { fitBaselines } from './baseline-fit.ts';
import { sessionsOf, type TaskInSession } from './distinct-tasks.ts';
import { type Cost, overviewOf } from './overview.ts';
import { type Preference, preferredWeights } from './preference.ts';

export const FEWEST_SESSIONS_FOR_THRESHOLD = 20;
/** A gate that fails more often than this on ordinary work gets switched off. */
const FALSE_ALARMS = 0.05;

/** The history under one set of weights and baselines. */
export interface CalibrationSide {
  weights: Weights;
  baselines: Baselines;
  avg_fitness: number | null;
  tokens: Cost;
  seconds: Cost;
}

export interface Threshold {
  /** For `obs score --fail-under`. */
  fail_under: number;
  sessions: number;
  sessions_below: number;
}

export interface Calibration {
  total_sessions: number;
  total_tasks: number;
  preference: Preference | null;
  /** How many tasks each baseline could be fitted on, and whether it was. */
  fits: Record<keyof Baselines, { tasks: number; fitted: boolean }>;
  before: CalibrationSide;
  after: CalibrationSide;
  /** Under the new weights and baselines; null with too few sessions. */
  threshold: Threshold | null;
}

function sideOf(entries: TaskInSession[], yardstick: Yardstick): CalibrationSide {
  const tasks = entries.map(({ task }) => ({ ...task, ...scoreTask(task, yardstick) }));
  const { tokens, seconds } = overviewOf(tasks);
  return {
    weights: yardstick.weights,
    baselines: yardstick.baselines,
    avg_fitness: meanFitness(tasks),
    tokens,
    seconds,
  };
}

function thresholdOf(sessions: SessionSummary[], yardstick: Yardstick): Threshold | null {
  const scores = known(
    sessions.map(({ task_metrics: tasks }) => meanFitness(tasks.map((task) => scoreTask(task, yardstick)))),
  ).sort((a, b) => a - b);
  if (scores.length < FEWEST_SESSIONS_FOR_THRESHOLD) return null;
  const usual = Math.floor(100 * quantileSorted(scores, FALSE_ALARMS)) / 100;
  // However often unattended runs fail, a threshold under the pass mark would let them through.
  const unattended = sessions.filter(({ totals }) => totals.human_messages === 0);
  const limit = 2 * unattended.length > sessions.length ? Math.max(usual, PASS_MARK) : usual;
  return { fail_under: limit, sessions: scores.length, sessions_below: scores.filter((score) => score < limit).length };
}

export function calibrationOf(
  entries: TaskInSession[],
  current: Yardstick,
  preference: Preference | null,
  keepBaselines: boolean,
): Calibration {
  const fits = fitBaselines(
    entries.map(({ task }) => task),
    current.baselines,
  );
  const [tokens, seconds] = keepBaselines ? [] : [fits.tokens.baseline, fits.seconds.baseline];
  const moved = preference && preferredWeights(current.weights, preference);
  const proposed: Yardstick = {
    profile: current.profile,
    weights: moved ? byComponent((component) => round(moved[component], 6)) : current.weights,
    baselines: { tokens: tokens ?? current.baselines.tokens, seconds: seconds ?? current.baselines.seconds },
  };
  const sessions = sessionsOf(entries);
  return {
    total_sessions: sessions.length,
    total_tasks: entries.length,
    preference,
    fits: {
      tokens: { tasks: fits.tokens.tasks, fitted: Boolean(tokens) },
      seconds: { tasks: fits.seconds.tasks, fitted: Boolean(seconds) },
    },
    before: sideOf(entries, current),
    after: sideOf(entries, proposed),
    threshold: thresholdOf(sessions, proposed),
  };
}
