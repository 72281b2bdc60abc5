import { type Alert, buildAlerts } from '../../../analysis/alerts.ts';
import { billIn } from '../../../analysis/billing.ts';
import { compareFitness } from '../../../analysis/comparison.ts';
import { pickTasksWorthReading, type TaskDiagnosis } from '../../../analysis/diagnosis.ts';
import { MIN_DAYS_PER_SIDE, type TestedDifference } from '../../../analysis/difference.ts';
import { distinctSessions, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { type DriftTrends, flattenTrends, type GroupTrend } from '../../../analysis/drift.ts';
import type { Gate } from '../../../analysis/gate.ts';
import type { PeriodUnit, ReportGrouping } from '../../../analysis/groupings.ts';
import { CONFORMANCE_MEASURE, computeMeasureTotal } from '../../../analysis/measures.ts';
import { missingDataNotes, PARTIAL_INPUT_NOTE, undercountedOutputNotes } from '../../../analysis/notes.ts';
import { findOutdatedScorers, type OutdatedScorerUsage, outdatedScorerNote } from '../../../analysis/other-scorers.ts';
import { summariseTasks, type TasksOverview } from '../../../analysis/overview.ts';
import { type PeriodSummary, summariseByPeriod } from '../../../analysis/periods.ts';
import type { AgentLimit } from '../../../analysis/plan-limits.ts';
import { filterByVersion, pickSharedVersion } from '../../../analysis/scoring-versions.ts';
import type { ReportScope, Selection } from '../../../analysis/selection.ts';
import { groupTasksBySession } from '../../../analysis/session-work.ts';
import { countShipped, type Shipped, type ShippingLookup } from '../../../analysis/shipped.ts';
import { type SpendSummary, statedCostOf, summariseSpend } from '../../../analysis/spend-summary.ts';
import { buildVerdict, type Verdict } from '../../../analysis/verdict.ts';
import { formatLocalDate, isInWindow, previousWindow } from '../../../analysis/window.ts';
import { countBothWindows, type WindowCounts } from '../../../analysis/window-counts.ts';
import { round, shareOf } from '../../../base/numbers.ts';
import type { BilledTokens } from '../../../metrics/schema.ts';
import type { Spend } from '../../../prices/spend.ts';
import { meanFitness } from '../../../scoring/score-task.ts';
import { countFaults, type FaultCount } from './faults.ts';
import { computeGroups, type GroupRow } from './groups.ts';
import { computeRecentFigures } from './recent.ts';
import { pickTasksSinceChange } from './since-change.ts';

export interface FitnessChange extends TestedDifference {
  previous_sessions: number;
  previous_tasks: number;
  /** The mean over tasks, like `avg_fitness`. */
  previous_fitness: number;
}

export interface HealthCounts extends WindowCounts {
  spend: Spend;
  shipped: Shipped;
}

/** What a health report needs besides its sessions and their trends. */
export interface HealthContext {
  target: number;
  gate: Gate | null;
  by: ReportGrouping | undefined;
  shippingOf: ShippingLookup;
  limits: AgentLimit[];
}

export interface HealthFigures extends ReportScope, TasksOverview {
  verdict: Verdict;
  counts: { current: HealthCounts; previous: HealthCounts | null };
  spend: SpendSummary;
  shipped: Shipped;
  /** These two are given only if the report was asked for groups. */
  by?: ReportGrouping;
  groups?: GroupRow[];
  faults: FaultCount[];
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
  recent: ReturnType<typeof computeRecentFigures>;
  billed_tokens: BilledTokens;
  period_unit: PeriodUnit;
  periods: PeriodSummary[];
  health_trend: GroupTrend;
  drift: GroupTrend[];
  /** Covers all the tasks that the report uses, including those before the window. */
  other_scorers: OutdatedScorerUsage[];
  worth_reading: TaskDiagnosis[];
  notes: string[];
  gate: Gate | null;
}

/** A task just under the target is ordinary, even in a window that has no worse one. */
const MIN_GAP_WORTH_READING = 0.05;

/** The two windows are only one way to split the verdict's series, so their comparison may not overrule it. */
function agreesWithVerdict({ verdict }: TestedDifference, { status }: Verdict): boolean {
  return verdict === 'too_early' || verdict === status || (verdict === 'no_real_change' && status === 'steady');
}

function computeFitnessChange(
  allPrevious: TaskInSession[],
  allCurrent: TaskInSession[],
  verdict: Verdict,
): FitnessChange | null {
  const version = pickSharedVersion([allPrevious, allCurrent], MIN_DAYS_PER_SIDE);
  const [previous, current] = [filterByVersion(allPrevious, version), filterByVersion(allCurrent, version)];
  const previous_fitness = meanFitness(previous.map(({ task }) => task));
  if (previous_fitness === null || current.length === 0) return null;
  const before = groupTasksBySession(previous);
  const difference = compareFitness(before, groupTasksBySession(current));
  return {
    previous_sessions: before.length,
    previous_tasks: previous.length,
    previous_fitness,
    ...difference,
    verdict: agreesWithVerdict(difference, verdict) ? difference.verdict : 'too_early',
  };
}

export function computeHealthFigures(
  selection: Selection,
  trendSeries: DriftTrends,
  { target, gate, by, shippingOf, limits }: HealthContext,
): HealthFigures {
  const { scope, window, history, current, prices } = selection;
  const tasks = current.map(({ task }) => task);
  const counted = distinctSessions(current);
  const overview = summariseTasks(tasks);
  const rate = (count: number): number | null => shareOf(count, tasks.length, 6);
  const trends = flattenTrends(trendSeries);
  const [trend, ...drift] = trends as [GroupTrend, ...GroupTrend[]];
  const counts = countBothWindows(selection);
  const verdict = buildVerdict(trendSeries, selection, counts);
  const { unit, periods } = summariseByPeriod(current, window, selection.scorerOf);
  const before = previousWindow(window);
  const bill = billIn(selection);
  const shipped = countShipped(current, shippingOf, prices);
  const previous = history.filter(({ time }) => isInWindow(time, before));
  const otherScorers = findOutdatedScorers(
    [formatLocalDate(before.start), ...trends.map((each) => each.reaches_back_to)],
    selection,
  );
  return {
    verdict,
    ...scope,
    counts: {
      current: { ...counts.current, spend: bill.spend, shipped },
      previous: counts.previous && {
        ...counts.previous,
        spend: billIn(selection, before).spend,
        shipped: countShipped(previous, shippingOf, prices),
      },
    },
    spend: summariseSpend(bill.spend, statedCostOf(current), limits),
    shipped,
    ...(by && { by, groups: computeGroups(by, selection, bill, shippingOf) }),
    faults: countFaults(tasks),
    target,
    alerts: buildAlerts(trends),
    avg_fitness: meanFitness(tasks),
    avg_tokens: overview.tokens.mean,
    avg_wall_time: overview.seconds.mean,
    conformance: round(computeMeasureTotal(tasks, CONFORMANCE_MEASURE).value, 6),
    frustration_rate: rate(overview.tasks_with.frustration),
    pushback_rate: rate(overview.tasks_with.pushback),
    positive_rate: rate(overview.tasks_with.positive),
    interruption_rate: rate(overview.tasks_with.interruption),
    rejection_rate: rate(overview.tasks_with.rejection),
    change: computeFitnessChange(previous, current, verdict),
    recent: computeRecentFigures(history, window.end),
    ...overview,
    billed_tokens: bill.tokens,
    period_unit: unit,
    periods,
    health_trend: trend,
    drift: tasks.length === 0 ? [] : drift,
    other_scorers: otherScorers,
    worth_reading: pickTasksWorthReading(
      pickTasksSinceChange(current, trend)?.entries ?? current,
      target - MIN_GAP_WORTH_READING,
    ),
    notes: [
      ...otherScorers.map(outdatedScorerNote),
      ...missingDataNotes(counted),
      ...undercountedOutputNotes(counted),
      ...(bill.lacksSomeInput ? [PARTIAL_INPUT_NOTE] : []),
    ],
    gate,
  };
}
