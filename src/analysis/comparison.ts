import { plural } from '../base/excerpt.ts';
import { sumOf, total } from '../base/numbers.ts';
import { PRICE_LIST_DATE } from '../prices/price-list.ts';
import {
  type Confounder,
  createGroupNamer,
  type DriftContext,
  findMixChange,
  findRulesFileChanges,
  findSetupChanges,
} from './confounders.ts';
import { compareSamples, MIN_DAYS_PER_SIDE, type Sample, type TestedDifference } from './difference.ts';
import { significanceLevel } from './error-budget.ts';
import {
  comparableMeasure,
  computeMeasureTotal,
  FITNESS_MEASURE,
  MEASURES,
  type Measure,
  type MeasuredSession,
  measureSessions,
  PROMPT_SPEND_MEASURE,
  SPEND_MEASURE,
  STEP_TOKENS_MEASURE,
} from './measures.ts';
import { STEP_TOKENS_ONLY_NOTE } from './notes.ts';
import { isExplainedByProjectMix } from './project-mix.ts';
import { filterByVersion, pickSharedVersion } from './scoring-versions.ts';
import type { Grouping, SessionTasks } from './session-work.ts';
import { rescoreOnSharedFacts } from './shared-facts.ts';
import type { Unit } from './units.ts';
import { formatLocalDate } from './window.ts';
import {
  type ClusterKey,
  clusterSessions,
  countWorkDays,
  createDayFinder,
  dayOrHeadlessRun,
  toUnweightedValues,
} from './work-days.ts';

export type SplitBy = Grouping | 'person' | 'branch' | 'time';

export interface ComparisonSide {
  label: string;
  work: SessionTasks[];
}

export interface SideSummary {
  label: string;
  sessions: number;
  tasks: number;
  /** The number of days on which its sessions began. */
  days: number;
  from: string | null;
  until: string | null;
}

export interface MetricComparison extends TestedDifference {
  metric: string;
  title: string;
  unit: Unit;
  /** True if the sides differ, but no project shows that by itself. The verdict is then `too_early`. */
  explained_by_project_mix: boolean;
  /**
   * The data behind each value: how many sessions and tasks record it and, for a rate, how many tasks are in the
   * numerator. `independent` is how many values the test had: one for each day, and one for each headless run that
   * counted alone.
   */
  basis: Record<'before' | 'after', { sessions: number; tasks: number; count: number | null; independent: number }>;
}

export interface Comparison {
  before: SideSummary;
  after: SideSummary;
  /** The verdict for fitness. */
  verdict: TestedDifference['verdict'];
  metrics: MetricComparison[];
  also_changed: Confounder[];
  notes: string[];
}

export function toSample(series: MeasuredSession[], clusterKey: ClusterKey): Sample {
  return { values: toUnweightedValues(clusterSessions(series, clusterKey)), sessions: series.length };
}

function compareMeasure(
  [before, after]: [SessionTasks[], SessionTasks[]],
  measure: Measure,
  alpha: number,
  splitBy: SplitBy,
): MetricComparison {
  const [earlier, later] = [measureSessions(before, measure), measureSessions(after, measure)];
  // On either side of a date, even headless runs share whatever went wrong on their day, such as an outage.
  const clusterKey = splitBy === 'time' ? createDayFinder() : dayOrHeadlessRun;
  const basisOf = (work: SessionTasks[]): MetricComparison['basis']['before'] => {
    const sum = (part: 'amount' | 'tasks'): number =>
      sumOf(work, ({ tasks }) => computeMeasureTotal(tasks, measure)[part]);
    return {
      sessions: work.length,
      tasks: sum('tasks'),
      count: measure.unit === 'share' ? sum('amount') : null,
      independent: new Set(work.map(clusterKey)).size,
    };
  };
  const isMissing = (before.length > 0 && earlier.length === 0) || (after.length > 0 && later.length === 0);
  const test = (first: MeasuredSession[], second: MeasuredSession[]): TestedDifference =>
    compareSamples([toSample(first, clusterKey), toSample(second, clusterKey)], measure, alpha);
  const tested = test(earlier, later);
  const isMix =
    (tested.verdict === 'better' || tested.verdict === 'worse') &&
    splitBy !== 'project' &&
    isExplainedByProjectMix(
      earlier,
      later,
      (first, second) => test(first, second).verdict === tested.verdict,
      clusterKey,
    );
  return {
    metric: measure.id,
    title: measure.title,
    unit: measure.unit,
    ...tested,
    ...(isMix && { verdict: 'too_early' }),
    explained_by_project_mix: isMix,
    ...(isMissing && { verdict: 'not_recorded', sessions_needed: null }),
    basis: { before: basisOf(earlier), after: basisOf(later) },
  };
}

export function compareFitness(
  before: SessionTasks[],
  after: SessionTasks[],
  splitBy: SplitBy = 'time',
  comparisonCount: number = 1,
): MetricComparison {
  const alpha = significanceLevel(FITNESS_MEASURE, true, 0) / comparisonCount;
  return compareMeasure(rescoreOnSharedFacts(before, after).sides, FITNESS_MEASURE, alpha, splitBy);
}

function summariseSide({ label, work }: ComparisonSide): SideSummary {
  const [from = null, until = null] = [work[0], work.at(-1)].map((each) => each && formatLocalDate(each.time));
  return {
    label,
    sessions: work.length,
    tasks: total(work.map(({ tasks }) => tasks.length)),
    days: countWorkDays(work),
    from,
    until,
  };
}

function findAllConfounders(before: SessionTasks[], after: SessionTasks[], context: DriftContext): Confounder[] {
  if (before.length === 0 || after.length === 0) return [];
  const both = [...before, ...after].sort((a, b) => a.time - b.time);
  return [
    ...findSetupChanges(before, after, context),
    ...findRulesFileChanges(both, context),
    ...findMixChange('project', createGroupNamer('project'), before, after),
  ];
}

function spendNotes(work: SessionTasks[]): string[] {
  const measure = comparableMeasure(SPEND_MEASURE, work);
  const priced = sumOf(work, ({ tasks }) => computeMeasureTotal(tasks, measure).tasks);
  const others = sumOf(work, ({ tasks }) => tasks.length) - priced;
  const leftOut = [
    measure === PROMPT_SPEND_MEASURE && 'output, which some logs undercount',
    others > 0 && `${plural(others, 'task')} with no full price`,
  ].filter(Boolean);
  const rest = leftOut.length > 0 ? ` It leaves out ${leftOut.join(', and ')}.` : '';
  return priced === 0 ? [] : [`Spend is that of a typical session, at the API prices of ${PRICE_LIST_DATE}.${rest}`];
}

/** `comparisonCount` is the number of comparisons in the report, which share one false alarm budget. */
export function compareSides(
  [earlier, later]: [ComparisonSide, ComparisonSide],
  splitBy: SplitBy,
  comparisonCount: number,
  context: DriftContext,
): Comparison {
  const version = pickSharedVersion([earlier.work, later.work], MIN_DAYS_PER_SIDE);
  const before = { ...earlier, work: filterByVersion(earlier.work, version) };
  const after = { ...later, work: filterByVersion(later.work, version) };
  const excluded = earlier.work.length + later.work.length - before.work.length - after.work.length;
  const { sides, notes } = rescoreOnSharedFacts(before.work, after.work);
  const both = sides.flat();
  const measures = MEASURES.map((measure) => comparableMeasure(measure, both));
  const metrics = measures.map((measure) =>
    compareMeasure(sides, measure, significanceLevel(measure, true, measures.length - 1) / comparisonCount, splitBy),
  );
  return {
    before: summariseSide(before),
    after: summariseSide(after),
    verdict: metrics[0]?.verdict ?? 'too_early',
    metrics,
    also_changed: findAllConfounders(before.work, after.work, context),
    notes: [
      ...(excluded > 0
        ? [
            `Left out ${plural(excluded, 'session')} of another scoring version than ${version}, whose scores cannot be compared.`,
          ]
        : []),
      ...notes,
      ...spendNotes(both),
      ...(measures.includes(STEP_TOKENS_MEASURE) ? [STEP_TOKENS_ONLY_NOTE] : []),
    ],
  };
}
