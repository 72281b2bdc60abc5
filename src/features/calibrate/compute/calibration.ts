import { quantileSorted } from 'simple-statistics';
import { distinctSessions, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { type CostVersusBaseline, summariseTasks } from '../../../analysis/overview.ts';
import { knownValues, round } from '../../../base/numbers.ts';
import { withFields } from '../../../base/with-fields.ts';
import type { SessionSummary } from '../../../metrics/schema.ts';
import { scoringFactsOf } from '../../../metrics/summary.ts';
import type { Baselines } from '../../../scoring/calibration.ts';
import { byComponent, type Weights } from '../../../scoring/formulas.ts';
import { PASS_MARK } from '../../../scoring/pass-mark.ts';
import { meanFitness, type ScoringSettings, scoreTask } from '../../../scoring/score-task.ts';
import { fitBaselines } from './baseline-fit.ts';
import { applyPreferenceToWeights, type Preference } from './preference.ts';

export const MIN_SESSIONS_FOR_THRESHOLD = 20;
/** Users turn off a gate that fails more often than this on ordinary work. */
const FALSE_ALARM_RATE = 0.05;

/** The history's figures under one set of weights and baselines. */
export interface FiguresUnderSettings {
  weights: Weights;
  baselines: Baselines;
  avg_fitness: number | null;
  tokens: CostVersusBaseline;
  seconds: CostVersusBaseline;
}

export interface SuggestedThreshold {
  /** For `obs score --fail-under`. */
  fail_under: number;
  sessions: number;
  sessions_below: number;
}

export interface Calibration {
  total_sessions: number;
  total_tasks: number;
  preference: Preference | null;
  /** How many tasks were available to fit each baseline, and whether it was fitted. */
  fits: Record<keyof Baselines, { tasks: number; fitted: boolean }>;
  before: FiguresUnderSettings;
  after: FiguresUnderSettings;
  /** Uses the new weights and baselines. Null if there are too few sessions. */
  threshold: SuggestedThreshold | null;
}

function computeFiguresUnderSettings(entries: TaskInSession[], settings: ScoringSettings): FiguresUnderSettings {
  const tasks = entries.map(({ task }) => withFields(task, scoreTask(scoringFactsOf(task), settings)));
  const { tokens, seconds } = summariseTasks(tasks);
  return {
    weights: settings.weights,
    baselines: settings.baselines,
    avg_fitness: meanFitness(tasks),
    tokens,
    seconds,
  };
}

function suggestThreshold(sessions: SessionSummary[], settings: ScoringSettings): SuggestedThreshold | null {
  const scores = knownValues(
    sessions.map(({ task_metrics: tasks }) =>
      meanFitness(tasks.map((task) => scoreTask(scoringFactsOf(task), settings))),
    ),
  ).sort((a, b) => a - b);
  if (scores.length < MIN_SESSIONS_FOR_THRESHOLD) return null;
  const usual = Math.floor(100 * quantileSorted(scores, FALSE_ALARM_RATE)) / 100;
  // A threshold below the pass mark would let failed unattended runs pass, so never suggest one if most runs are
  // unattended.
  const unattended = sessions.filter(({ totals }) => totals.human_messages === 0);
  const limit = 2 * unattended.length > sessions.length ? Math.max(usual, PASS_MARK) : usual;
  return { fail_under: limit, sessions: scores.length, sessions_below: scores.filter((score) => score < limit).length };
}

export function computeCalibration(
  entries: TaskInSession[],
  current: ScoringSettings,
  preference: Preference | null,
  keepBaselines: boolean,
): Calibration {
  const fits = fitBaselines(
    entries.map(({ task }) => task),
    current.baselines,
  );
  const [tokens, seconds] = keepBaselines ? [] : [fits.tokens.baseline, fits.seconds.baseline];
  const preferred = preference && applyPreferenceToWeights(current.weights, preference);
  const proposed: ScoringSettings = {
    profile: current.profile,
    weights: preferred ? byComponent((component) => round(preferred[component], 6)) : current.weights,
    baselines: { tokens: tokens ?? current.baselines.tokens, seconds: seconds ?? current.baselines.seconds },
  };
  const sessions = distinctSessions(entries);
  return {
    total_sessions: sessions.length,
    total_tasks: entries.length,
    preference,
    fits: {
      tokens: { tasks: fits.tokens.tasks, fitted: Boolean(tokens) },
      seconds: { tasks: fits.seconds.tasks, fitted: Boolean(seconds) },
    },
    before: computeFiguresUnderSettings(entries, current),
    after: computeFiguresUnderSettings(entries, proposed),
    threshold: suggestThreshold(sessions, proposed),
  };
}
