import { adviceFor } from '../../../analysis/advice.ts';
import { type Alert, alertAdvice, alertsOf } from '../../../analysis/alerts.ts';
import { compareFitness } from '../../../analysis/comparison.ts';
import { mostWorthReading, type TaskPointer } from '../../../analysis/diagnosis.ts';
import { type Difference, MIN_SESSIONS_PER_SIDE } from '../../../analysis/difference.ts';
import { sessionsOf, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { allTrends, type Drift, type Trends } from '../../../analysis/drift.ts';
import type { Gate } from '../../../analysis/gate.ts';
import { CONFORMANCE, measureTotal } from '../../../analysis/measures.ts';
import { billingNotes, coverageNotes } from '../../../analysis/notes.ts';
import { type OtherScorer, otherScorerNote, otherScorersSince } from '../../../analysis/other-scorers.ts';
import { type Overview, overviewOf } from '../../../analysis/overview.ts';
import { type Period, type PeriodUnit, periodsOf } from '../../../analysis/periods.ts';
import { filterByVersion, sharedVersion } from '../../../analysis/scoring-versions.ts';
import { billedTokensIn, type Scope, type Selection } from '../../../analysis/selection.ts';
import { bySession } from '../../../analysis/session-work.ts';
import { isInWindow, localDate, previousWindow } from '../../../analysis/window.ts';
import { round, shareOf } from '../../../base/numbers.ts';
import type { BilledTokens } from '../../../metrics/schema.ts';
import { meanFitness } from '../../../scoring/score-task.ts';
import { recentFigures } from './recent.ts';

export interface FitnessChange extends Difference {
  previous_sessions: number;
  previous_tasks: number;
  /** The mean over tasks, like `avg_fitness`. */
  previous_fitness: number;
}

export interface Health extends Scope, Overview {
  target: number;
  alerts: Alert[];
  avg_fitness: number | null;
  avg_tokens: number | null;
  avg_wall_time: number | null;
  conformance: number | null;
  frustration_rate: number | null;
  pushback_rate: number | null;
  positive_rate: number | null;
  interruption_rate: number | null;
  rejection_rate: number | null;
  /** The change in fitness from the previous window of the same length. Null if the two share no scoring version. */
  change: FitnessChange | null;
  recent: ReturnType<typeof recentFigures>;
  billed_tokens: BilledTokens;
  period_unit: PeriodUnit;
  periods: Period[];
  health_trend: Drift;
  drift: Drift[];
  /** Covers all the tasks that the report uses, including those before the window. */
  other_scorers: OtherScorer[];
  worth_reading: TaskPointer[];
  recommendations: string[];
  notes: string[];
  gate: Gate | null;
}

const MAX_RECOMMENDATIONS = 3;

function changeOf(allPrevious: TaskInSession[], allCurrent: TaskInSession[]): FitnessChange | null {
  const version = sharedVersion([allPrevious, allCurrent], MIN_SESSIONS_PER_SIDE);
  const [previous, current] = [filterByVersion(allPrevious, version), filterByVersion(allCurrent, version)];
  const previous_fitness = meanFitness(previous.map(({ task }) => task));
  if (previous_fitness === null || current.length === 0) return null;
  const before = bySession(previous);
  const difference = compareFitness(before, bySession(current));
  return { previous_sessions: before.length, previous_tasks: previous.length, previous_fitness, ...difference };
}

export function healthOf(selection: Selection, trendSeries: Trends, target: number, gate: Gate | null): Health {
  const { scope, window, history, current } = selection;
  const tasks = current.map(({ task }) => task);
  const counted = sessionsOf(current);
  const overview = overviewOf(tasks);
  const rate = (count: number): number | null => shareOf(count, tasks.length, 6);
  const trends = allTrends(trendSeries);
  const [trend, ...drift] = trends as [Drift, ...Drift[]];
  const alerts = alertsOf(trends);
  const { unit, periods } = periodsOf(current, window, selection.scorerOf);
  const before = previousWindow(window);
  const otherScorers = otherScorersSince(
    [localDate(before.start), ...trends.map((each) => each.reaches_back_to)],
    selection,
  );
  return {
    ...scope,
    target,
    alerts,
    avg_fitness: meanFitness(tasks),
    avg_tokens: overview.tokens.mean,
    avg_wall_time: overview.seconds.mean,
    conformance: round(measureTotal(tasks, CONFORMANCE).value, 6),
    frustration_rate: rate(overview.tasks_with.frustration),
    pushback_rate: rate(overview.tasks_with.pushback),
    positive_rate: rate(overview.tasks_with.positive),
    interruption_rate: rate(overview.tasks_with.interruption),
    rejection_rate: rate(overview.tasks_with.rejection),
    change: changeOf(
      history.filter(({ time }) => isInWindow(time, before)),
      current,
    ),
    recent: recentFigures(history, window.end),
    ...overview,
    billed_tokens: billedTokensIn(selection),
    period_unit: unit,
    periods,
    health_trend: trend,
    drift: tasks.length === 0 ? [] : drift,
    other_scorers: otherScorers,
    worth_reading: mostWorthReading(current, target),
    recommendations: [...alertAdvice(alerts), ...adviceFor(tasks, 'counts').slice(0, MAX_RECOMMENDATIONS)],
    notes: [...otherScorers.map(otherScorerNote), ...coverageNotes(counted), ...billingNotes(counted)],
    gate,
  };
}
