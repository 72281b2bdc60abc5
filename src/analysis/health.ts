import { round } from '../base/numbers.ts';
import { billedTotal } from '../metrics/billing.ts';
import type { BilledTokens, Scorer, SessionSummary } from '../metrics/schema.ts';
import { meanFitness } from '../scoring/score-task.ts';
import { adviceFor } from './advice.ts';
import { mostWorthReading, type TaskPointer } from './diagnosis.ts';
import { distinctTasks, type TaskInSession, tasksOf } from './distinct-tasks.ts';
import { type Gate, judgeWindow } from './gate.ts';
import { billingNotes, coverageNotes } from './notes.ts';
import { type OtherScorer, otherScorerNote, otherScorersIn } from './other-scorers.ts';
import { type Overview, overviewOf } from './overview.ts';
import { type Period, type PeriodUnit, periodsOf } from './periods.ts';
import { intervalOfChange } from './statistics.ts';
import { type Drift, driftByGroup, fitnessBySession, overallTrend, SMALLEST_EFFECT, type Trend } from './trend.ts';
import { type Filters, filtered, isInWindow, localDate, previousWindow, sessionFits, type Window } from './window.ts';

export interface Change {
  previous_sessions: number;
  previous_tasks: number;
  previous_fitness: number;
  difference: number;
  /** 95%; null where a side has a single session. */
  interval: [number, number] | null;
  verdict: 'better' | 'worse' | 'no_clear_change' | 'too_early';
}

export interface Health extends Overview {
  window: { days: number; from: string; until: string };
  filters: Filters;
  scorer: Scorer;
  target: number;
  total_sessions: number;
  total_tasks: number;
  avg_fitness: number | null;
  avg_tokens: number | null;
  avg_wall_time: number | null;
  frustration_rate: number | null;
  pushback_rate: number | null;
  positive_rate: number | null;
  interruption_rate: number | null;
  rejection_rate: number | null;
  /** Against the same number of days just before; null where those hold no task. */
  change: Change | null;
  billed_tokens: BilledTokens;
  period_unit: PeriodUnit;
  periods: Period[];
  health_trend: Trend;
  drift: Drift[];
  /** Among all the tasks that the report rests on, those before the window included. */
  other_scorers: OtherScorer[];
  worth_reading: TaskPointer[];
  recommendations: string[];
  /** The day of the newest task that fits the filters, in the window or not. */
  newest_task: string | null;
  /** What the filters could name. */
  known: { projects: string[]; agents: string[]; models: string[] };
  notes: string[];
  gate: Gate | null;
}

export interface HealthQuestion {
  window: Window;
  filters: Filters;
  scorer: Scorer;
  target: number;
  failUnder?: number;
}

const FEWEST_SESSIONS_A_SIDE = 5;
const MOST_RECOMMENDATIONS = 3;

function changeOf(previous: TaskInSession[], current: TaskInSession[]): Change | null {
  const then = meanFitness(previous.map(({ task }) => task));
  const now = meanFitness(current.map(({ task }) => task));
  if (then === null || now === null) return null;
  const [before, after] = [fitnessBySession(previous), fitnessBySession(current)];
  const interval = intervalOfChange(before, after);
  const difference = now - then;
  const isClear = interval !== null && interval[0] * interval[1] > 0 && Math.abs(difference) >= SMALLEST_EFFECT;
  const verdict = isClear ? (difference > 0 ? 'better' : 'worse') : 'no_clear_change';
  return {
    previous_sessions: before.length,
    previous_tasks: previous.length,
    previous_fitness: then,
    difference: round(difference),
    interval: interval && [round(interval[0]), round(interval[1])],
    verdict: Math.min(before.length, after.length) < FEWEST_SESSIONS_A_SIDE ? 'too_early' : verdict,
  };
}

/** Every copy of a task is looked at, since a shorter copy can hold a response's final count. */
function billedIn(sessions: SessionSummary[], { window, filters }: HealthQuestion): BilledTokens {
  const copies = filtered(sessions.flatMap(tasksOf), filters).filter(({ time }) => isInWindow(time, window));
  const withOverhead = sessions.filter(
    (session) => !filters.model && sessionFits(session, filters) && isInWindow(Date.parse(session.started_at), window),
  );
  return billedTotal([
    ...copies.map(({ task }) => task.responses),
    ...withOverhead.map((session) => session.overhead_responses),
  ]);
}

function driftAdvice(trend: Trend, drift: Drift[]): string[] {
  const fall = ({ slope, n }: Trend): string => `by about ${(-(slope ?? 0) * (n - 1)).toFixed(2)} over ${n} sessions`;
  const action = 'Check what changed then: the model, the rules file or the kind of work.';
  if (trend.status === 'degrading') return [`Fitness has fallen ${fall(trend)}. ${action}`];
  return drift
    .filter(({ status }) => status === 'degrading')
    .map((each) => `Fitness for ${each.by} ${each.group} has fallen ${fall(each)}. ${action}`);
}

function namesIn(entries: TaskInSession[], nameOf: (entry: TaskInSession) => string | null): string[] {
  return [...new Set(entries.map(nameOf))].filter((name) => name !== null).sort();
}

/** `sessions` are all that could count, already under the current weights and baselines. */
export function healthOf(sessions: SessionSummary[], question: HealthQuestion): Health {
  const { window, filters, scorer, target, failUnder } = question;
  const everything = distinctTasks(sessions);
  const fitting = filtered(everything, filters);
  const history = fitting.filter(({ time }) => time < window.end);
  const current = history.filter(({ time }) => time >= window.start);
  const tasks = current.map(({ task }) => task);
  const counted = [...new Set(current.map(({ session }) => session))];

  const overview = overviewOf(tasks);
  const rate = (count: number): number | null => (tasks.length === 0 ? null : round(count / tasks.length, 6));
  const trend = overallTrend(history, window, scorer.profile);
  const drift = driftByGroup(history, window, scorer.profile);
  const { unit, periods } = periodsOf(current, window, scorer);
  const before = previousWindow(window);
  const newest = fitting.at(-1);
  const [firstDayUsed = ''] = [
    localDate(before.start),
    ...[trend, ...drift].flatMap((each) => each.reaches_back_to ?? []),
  ].sort();
  const used = tasks.length === 0 ? [] : history.filter(({ time }) => localDate(time) >= firstDayUsed);
  const otherScorers = otherScorersIn(used, scorer);
  return {
    window: { days: window.days, from: localDate(window.start), until: localDate(window.end - 1) },
    filters,
    scorer,
    target,
    total_sessions: counted.length,
    total_tasks: tasks.length,
    avg_fitness: meanFitness(tasks),
    avg_tokens: overview.tokens.mean,
    avg_wall_time: overview.seconds.mean,
    frustration_rate: rate(overview.tasks_with.frustration),
    pushback_rate: rate(overview.tasks_with.pushback),
    positive_rate: rate(overview.tasks_with.positive),
    interruption_rate: rate(overview.tasks_with.interruption),
    rejection_rate: rate(overview.tasks_with.rejection),
    change: changeOf(
      history.filter(({ time }) => isInWindow(time, before)),
      current,
    ),
    ...overview,
    billed_tokens: billedIn(sessions, question),
    period_unit: unit,
    periods,
    health_trend: trend,
    drift,
    other_scorers: otherScorers,
    worth_reading: mostWorthReading(current, target),
    recommendations: [...driftAdvice(trend, drift), ...adviceFor(tasks, 'counts').slice(0, MOST_RECOMMENDATIONS)],
    newest_task: newest ? localDate(newest.time) : null,
    known: {
      projects: namesIn(everything, ({ session }) => session.project),
      agents: namesIn(everything, ({ session }) => session.agent),
      models: namesIn(everything, ({ task }) => task.model),
    },
    notes: [...otherScorers.map(otherScorerNote), ...coverageNotes(counted), ...billingNotes(counted)],
    gate: failUnder === undefined ? null : judgeWindow(current, failUnder),
  };
}
