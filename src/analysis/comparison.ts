import { plural } from '../base/excerpt.ts';
import { total } from '../base/numbers.ts';
import type { TaskSummary } from '../metrics/schema.ts';
import { scoreTask } from '../scoring/score-task.ts';
import { OUTCOME_REASONS } from '../tasks/outcome-reasons.ts';
import {
  type Confounder,
  createGroupNamer,
  type DriftContext,
  findMixChange,
  findRulesFileChanges,
  findSetupChanges,
} from './confounders.ts';
import { compareSamples, MIN_SESSIONS_PER_SIDE, type TestedDifference } from './difference.ts';
import { significanceLevel } from './error-budget.ts';
import {
  comparableMeasure,
  computeMeasureTotal,
  FITNESS_MEASURE,
  MEASURES,
  type Measure,
  measuredValues,
  measureSessions,
  STEP_TOKENS_MEASURE,
  undercountsOutput,
} from './measures.ts';
import { STEP_TOKENS_ONLY_NOTE } from './notes.ts';
import { filterByVersion, pickSharedVersion } from './scoring-versions.ts';
import type { SessionTasks } from './session-work.ts';
import type { Unit } from './units.ts';
import { formatLocalDate } from './window.ts';

/** A fact is treated as unevenly recorded if the sides' shares of sessions that have it differ by more than this. */
const MAX_COVERAGE_GAP = 0.2;
const CHECK_RESULT_ENDING_REGEX = /^(?:check_passed|check_failed|old_failure|not_rerun)$/;

export interface ComparisonSide {
  label: string;
  work: SessionTasks[];
}

export interface SideSummary {
  label: string;
  sessions: number;
  tasks: number;
  from: string | null;
  until: string | null;
}

export interface MetricComparison extends TestedDifference {
  metric: string;
  title: string;
  unit: Unit;
  /**
   * The data behind each value: how many sessions and tasks record it and, for a rate, how many tasks are in the
   * numerator.
   */
  basis: Record<'before' | 'after', { sessions: number; tasks: number; count: number | null }>;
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

const UNEVEN_LOGGING_ADJUSTMENTS: {
  has(work: SessionTasks): boolean;
  without(task: TaskSummary): Partial<TaskSummary>;
  note: string;
}[] = [
  {
    has: undercountsOutput,
    // If step tokens are unknown, the task's total is a better estimate than zero.
    without: ({ tokens_used, step_tokens, tool_calls }) => ({
      tokens_used: tokens_used === null ? null : (step_tokens ?? (tool_calls === 0 ? 0 : tokens_used)),
    }),
    note: 'The sides differ in how many logs undercount output, so the scores on both count only the tokens of steps.',
  },
  {
    has: ({ tasks }) => tasks.some((task) => task.tokens_used !== null),
    without: () => ({ tokens_used: null }),
    note: 'The sides differ in how many logs record tokens, so fitness leaves them out on both.',
  },
  {
    has: ({ tasks }) => tasks.some((task) => task.wall_time !== null),
    without: () => ({ wall_time: null }),
    note: 'The sides differ in how many logs record times, so fitness leaves them out on both.',
  },
  {
    has: ({ tasks }) => tasks.some((task) => task.unrecorded_statuses),
    without: ({ outcome, outcome_reason, attended, tool_calls, failed_tool_calls, productive_steps }) => ({
      outcome: CHECK_RESULT_ENDING_REGEX.test(outcome_reason)
        ? OUTCOME_REASONS[attended === false ? 'unchecked' : 'check_unrecorded'].outcome
        : outcome,
      productive_steps: productive_steps + failed_tool_calls,
      unrecorded_statuses: tool_calls,
    }),
    note: 'The sides differ in how many logs record how steps ended, so failed steps and the results of checks are left out on both.',
  },
];

/**
 * Rescores both sides on only the facts that both record. Otherwise more detailed logs would look like better or worse
 * work.
 */
function rescoreOnSharedFacts(
  before: SessionTasks[],
  after: SessionTasks[],
): { sides: [SessionTasks[], SessionTasks[]]; notes: string[] } {
  const uneven = UNEVEN_LOGGING_ADJUSTMENTS.filter(
    ({ has }) =>
      Math.abs(before.filter(has).length / before.length - after.filter(has).length / after.length) > MAX_COVERAGE_GAP,
  );
  if (uneven.length === 0) return { sides: [before, after], notes: [] };
  const rescore = (work: SessionTasks): SessionTasks => ({
    ...work,
    tasks: work.tasks.map((task) => {
      const facts = Object.assign({ ...task }, ...uneven.map(({ without }) => without(task)));
      const { outcome, unrecorded_statuses } = facts;
      return { ...task, outcome, unrecorded_statuses, ...scoreTask(facts, work.session.scorer) };
    }),
  });
  return { sides: [before.map(rescore), after.map(rescore)], notes: uneven.map(({ note }) => note) };
}

function compareMeasure(
  before: SessionTasks[],
  after: SessionTasks[],
  measure: Measure,
  alpha: number,
): MetricComparison {
  const [earlier, later] = [measureSessions(before, measure), measureSessions(after, measure)];
  const basisOf = (work: SessionTasks[]): MetricComparison['basis']['before'] => {
    const totals = work.map(({ tasks }) => computeMeasureTotal(tasks, measure));
    const count = measure.unit === 'share' ? total(totals.map(({ amount }) => amount)) : null;
    return { sessions: work.length, tasks: total(totals.map(({ tasks }) => tasks)), count };
  };
  const isMissing = (before.length > 0 && earlier.length === 0) || (after.length > 0 && later.length === 0);
  return {
    metric: measure.id,
    title: measure.title,
    unit: measure.unit,
    ...compareSamples(measuredValues(earlier), measuredValues(later), measure, alpha),
    ...(isMissing && { verdict: 'not_recorded', sessions_needed: null }),
    basis: { before: basisOf(earlier), after: basisOf(later) },
  };
}

export function compareFitness(before: SessionTasks[], after: SessionTasks[]): TestedDifference {
  const [earlier, later] = rescoreOnSharedFacts(before, after).sides;
  const fitnessOf = (work: SessionTasks[]): number[] => measuredValues(measureSessions(work, FITNESS_MEASURE));
  return compareSamples(
    fitnessOf(earlier),
    fitnessOf(later),
    FITNESS_MEASURE,
    significanceLevel(FITNESS_MEASURE, true, 0),
  );
}

function summariseSide({ label, work }: ComparisonSide): SideSummary {
  const [from = null, until = null] = [work[0], work.at(-1)].map((each) => each && formatLocalDate(each.time));
  return { label, sessions: work.length, tasks: total(work.map(({ tasks }) => tasks.length)), from, until };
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

/** `comparisonCount` is the number of comparisons in the report, which share one false alarm budget. */
export function compareSides(
  earlier: ComparisonSide,
  later: ComparisonSide,
  comparisonCount: number,
  context: DriftContext,
): Comparison {
  const version = pickSharedVersion([earlier.work, later.work], MIN_SESSIONS_PER_SIDE);
  const before = { ...earlier, work: filterByVersion(earlier.work, version) };
  const after = { ...later, work: filterByVersion(later.work, version) };
  const excluded = earlier.work.length + later.work.length - before.work.length - after.work.length;
  const { sides, notes } = rescoreOnSharedFacts(before.work, after.work);
  const both = sides.flat();
  const measures = MEASURES.map((measure) => comparableMeasure(measure, both));
  const metrics = measures.map((measure) =>
    compareMeasure(...sides, measure, significanceLevel(measure, true, measures.length - 1) / comparisonCount),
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
      ...(measures.includes(STEP_TOKENS_MEASURE) ? [STEP_TOKENS_ONLY_NOTE] : []),
    ],
  };
}
