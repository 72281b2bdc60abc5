import { type Bill, type BillPart, emptyBillPart, splitByModel } from '../../../analysis/billing.ts';
import type { BilledWork } from '../../../analysis/charges.ts';
import { compareFitness, type SplitBy, toSample } from '../../../analysis/comparison.ts';
import { MIN_DAYS_PER_SIDE, meanInterval, type TestedDifference } from '../../../analysis/difference.ts';
import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { isPeriod, type PeriodUnit, type ReportGrouping } from '../../../analysis/groupings.ts';
import { FITNESS_MEASURE, measureSessions } from '../../../analysis/measures.ts';
import { periodStartDate } from '../../../analysis/periods.ts';
import { filterByVersion, pickSharedVersion } from '../../../analysis/scoring-versions.ts';
import type { Selection } from '../../../analysis/selection.ts';
import { GROUP_NAME_GETTERS, groupTasksBySession, type SessionTasks } from '../../../analysis/session-work.ts';
import { countShipped, type Shipped, type ShippingLookup } from '../../../analysis/shipped.ts';
import type { Window } from '../../../analysis/window.ts';
import { createDayFinder, dayOrHeadlessRun } from '../../../analysis/work-days.ts';
import { groupBy } from '../../../base/group.ts';
import { clamp, countOf, round, shareOf } from '../../../base/numbers.ts';
import { getOrCompute } from '../../../base/once.ts';
import { compareNatural } from '../../../base/order.ts';
import type { Spend } from '../../../prices/spend.ts';
import { meanFitness } from '../../../scoring/score-task.ts';

export interface GroupComparison extends Pick<TestedDifference, 'difference' | 'interval' | 'verdict'> {
  /** The largest group or, for periods, the one before. */
  against: string;
  explained_by_project_mix: boolean;
}

export interface GroupRow {
  /** Null for the work that has no such value. */
  group: string | null;
  total_sessions: number;
  total_tasks: number;
  avg_fitness: number | null;
  /** The 95% interval. Null unless the work was done on two days, or in two headless runs. */
  fitness_interval: [number, number] | null;
  tasks_with_pushback: number;
  pushback_rate: number | null;
  spend_usd: number | null;
  spend: Spend;
  shipped: Shipped;
  /** Its fitness, tested as `obs compare` does. Null for the first group, and for the smallest of many. */
  comparison: GroupComparison | null;
}

/** Testing hundreds of branches would be slow, and would leave each too small a share of the false alarm budget. */
const MAX_COMPARED_GROUPS = 10;

interface Group {
  name: string | null;
  entries: TaskInSession[];
  work: SessionTasks[];
}

function createPeriodNamer(unit: PeriodUnit, window: Window): (time: number) => string {
  const [dayOf, names] = [createDayFinder(), new Map<number, string>()];
  const length = (unit === 'month' ? 'YYYY-MM' : 'YYYY-MM-DD').length;
  return (time) => getOrCompute(names, dayOf({ time }), () => periodStartDate(time, unit, window).slice(0, length));
}

function nameOfWork(by: Exclude<ReportGrouping, PeriodUnit>, { session, task }: BilledWork): string | null {
  if (by === 'person') return session.person ?? null;
  if (by === 'branch' || by === 'model') return task?.[by] ?? null;
  return GROUP_NAME_GETTERS[by]({ session });
}

/** Tasks go by their start and their main model. */
export function groupTasks(by: ReportGrouping, { current, window }: Selection): Map<string | null, TaskInSession[]> {
  if (!isPeriod(by)) return groupBy(current, (entry) => nameOfWork(by, entry));
  const periodOf = createPeriodNamer(by, window);
  return groupBy(current, ({ time }) => periodOf(time));
}

/** Unlike its task, each response is billed to its own day and model. */
function splitBill(by: ReportGrouping, window: Window, bill: Bill): Map<string | null, BillPart> {
  if (!isPeriod(by)) return by === 'model' ? splitByModel(bill) : bill.split((work) => nameOfWork(by, work));
  const periodOf = createPeriodNamer(by, window);
  return bill.split(
    ({ time }) => periodOf(time),
    ({ from, until }) => periodOf(from) === periodOf(until),
  );
}

function fitnessIntervalOf(work: SessionTasks[]): GroupRow['fitness_interval'] {
  const interval = meanInterval(toSample(measureSessions(work, FITNESS_MEASURE), dayOrHeadlessRun));
  return interval && [round(clamp(interval[0]), 6), round(clamp(interval[1]), 6)];
}

/**
 * `groups` must be in the order of the rows. The tests share one false alarm rate, so more groups need a larger
 * difference.
 */
function compareGroups(groups: Group[], by: ReportGrouping): Map<Group, GroupComparison> {
  const named = groups.filter(({ name, entries }) => name !== null && entries.length > 0);
  const splitBy: SplitBy = isPeriod(by) ? 'time' : by;
  const pairs = named.flatMap((group, at) => {
    const other = isPeriod(by) ? named[at - 1] : named[0];
    return other && other !== group && (isPeriod(by) || at <= MAX_COMPARED_GROUPS) ? { group, other } : [];
  });
  const sizes = new Map<Group, number>();
  const isTestable = (group: Group): boolean =>
    getOrCompute(
      sizes,
      group,
      () => new Set(group.work.map(isPeriod(by) ? createDayFinder() : dayOrHeadlessRun)).size,
    ) >= MIN_DAYS_PER_SIDE;
  const testCount = countOf(pairs, ({ group, other }) => isTestable(group) && isTestable(other));
  return new Map(
    pairs.map(({ group, other }): [Group, GroupComparison] => {
      const against = other.name as string;
      if (!isTestable(group) || !isTestable(other))
        return [
          group,
          { against, difference: null, interval: null, verdict: 'too_early', explained_by_project_mix: false },
        ];
      const version = pickSharedVersion([other.work, group.work], MIN_DAYS_PER_SIDE);
      const [before, after] = [filterByVersion(other.work, version), filterByVersion(group.work, version)];
      const { difference, interval, verdict, explained_by_project_mix } = compareFitness(
        before,
        after,
        splitBy,
        testCount,
      );
      return [group, { against, difference, interval, verdict, explained_by_project_mix }];
    }),
  );
}

/** Rows that add up to the report: periods in order, and other groups from the largest. */
export function computeGroups(
  by: ReportGrouping,
  selection: Selection,
  bill: Bill,
  shippingOf: ShippingLookup,
): GroupRow[] {
  const [tasks, bills] = [groupTasks(by, selection), splitBill(by, selection.window, bill)];
  const groups = Array.from(new Set([...tasks.keys(), ...bills.keys()]), (name): Group => {
    const entries = tasks.get(name) ?? [];
    return { name, entries, work: groupTasksBySession(entries) };
  }).sort(
    (a, b) =>
      Number(a.name === null) - Number(b.name === null) ||
      (isPeriod(by) ? 0 : b.entries.length - a.entries.length) ||
      compareNatural(a.name ?? '', b.name ?? ''),
  );
  const comparisons = compareGroups(groups, by);
  return groups.map((group) => {
    const { name, entries, work } = group;
    const { spend } = bills.get(name) ?? emptyBillPart();
    const pushback = countOf(entries, ({ task }) => task.pushback_count > 0);
    return {
      group: name,
      total_sessions: work.length,
      total_tasks: entries.length,
      avg_fitness: meanFitness(entries.map(({ task }) => task)),
      fitness_interval: fitnessIntervalOf(work),
      tasks_with_pushback: pushback,
      pushback_rate: shareOf(pushback, entries.length, 6),
      spend_usd: spend.usd,
      spend,
      shipped: countShipped(entries, shippingOf, selection.prices),
      comparison: comparisons.get(group) ?? null,
    };
  });
}
