import { plural } from '../base/excerpt.ts';
import { total } from '../base/numbers.ts';
import type { TaskSummary } from '../metrics/schema.ts';
import { scoreTask } from '../scoring/score-task.ts';
import { ENDINGS } from '../tasks/endings.ts';
import {
  type Confounder,
  confoundersBetween,
  type DriftContext,
  groupNamer,
  rulesChangedDuring,
  shareShift,
} from './confounders.ts';
import { type Difference, differenceOf, MIN_SESSIONS_PER_SIDE } from './difference.ts';
import { significanceLevel } from './error-budget.ts';
import {
  comparableMeasure,
  FITNESS,
  MEASURES,
  type Measure,
  measureTotal,
  observationsOf,
  STEP_TOKENS,
  undercountsOutput,
  valuesOf,
} from './measures.ts';
import { STEPS_ONLY_NOTE } from './notes.ts';
import { filterByVersion, sharedVersion } from './scoring-versions.ts';
import type { SessionWork } from './session-work.ts';
import type { Unit } from './units.ts';
import { localDate } from './window.ts';

/** A fact is treated as unevenly recorded if the sides' shares of sessions that have it differ by more than this. */
const MAX_COVERAGE_GAP = 0.2;
const DECIDED_BY_A_RESULT = /^(?:check_passed|check_failed|old_failure|not_rerun)$/;

export interface ComparisonSide {
  label: string;
  work: SessionWork[];
}

export interface SideSummary {
  label: string;
  sessions: number;
  tasks: number;
  from: string | null;
  until: string | null;
}

export interface MetricComparison extends Difference {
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
  verdict: Difference['verdict'];
  metrics: MetricComparison[];
  also_changed: Confounder[];
  notes: string[];
}

const OPTIONAL_FACTS: {
  has(work: SessionWork): boolean;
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
      outcome: DECIDED_BY_A_RESULT.test(outcome_reason)
        ? ENDINGS[attended === false ? 'unchecked' : 'check_unrecorded'].outcome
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
  before: SessionWork[],
  after: SessionWork[],
): { sides: [SessionWork[], SessionWork[]]; notes: string[] } {
  const uneven = OPTIONAL_FACTS.filter(
    ({ has }) =>
      Math.abs(before.filter(has).length / before.length - after.filter(has).length / after.length) > MAX_COVERAGE_GAP,
  );
  if (uneven.length === 0) return { sides: [before, after], notes: [] };
  const rescore = (work: SessionWork): SessionWork => ({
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
  before: SessionWork[],
  after: SessionWork[],
  measure: Measure,
  alpha: number,
): MetricComparison {
  const [earlier, later] = [observationsOf(before, measure), observationsOf(after, measure)];
  const basisOf = (work: SessionWork[]): MetricComparison['basis']['before'] => {
    const totals = work.map(({ tasks }) => measureTotal(tasks, measure));
    const count = measure.unit === 'share' ? total(totals.map(({ amount }) => amount)) : null;
    return { sessions: work.length, tasks: total(totals.map(({ tasks }) => tasks)), count };
  };
  const isMissing = (before.length > 0 && earlier.length === 0) || (after.length > 0 && later.length === 0);
  return {
    metric: measure.id,
    title: measure.title,
    unit: measure.unit,
    ...differenceOf(valuesOf(earlier), valuesOf(later), measure, alpha),
    ...(isMissing && { verdict: 'not_recorded', sessions_needed: null }),
    basis: { before: basisOf(earlier), after: basisOf(later) },
  };
}

export function compareFitness(before: SessionWork[], after: SessionWork[]): Difference {
  const [earlier, later] = rescoreOnSharedFacts(before, after).sides;
  const fitnessOf = (work: SessionWork[]): number[] => valuesOf(observationsOf(work, FITNESS));
  return differenceOf(fitnessOf(earlier), fitnessOf(later), FITNESS, significanceLevel(FITNESS, true, 0));
}

function summaryOf({ label, work }: ComparisonSide): SideSummary {
  const [from = null, until = null] = [work[0], work.at(-1)].map((each) => each && localDate(each.time));
  return { label, sessions: work.length, tasks: total(work.map(({ tasks }) => tasks.length)), from, until };
}

function differencesBetween(before: SessionWork[], after: SessionWork[], context: DriftContext): Confounder[] {
  if (before.length === 0 || after.length === 0) return [];
  const both = [...before, ...after].sort((a, b) => a.time - b.time);
  return [
    ...confoundersBetween(before, after, context),
    ...rulesChangedDuring(both, context),
    ...shareShift('project', groupNamer('project'), before, after),
  ];
}

/** `comparisonCount` is the number of comparisons in the report, which share one false alarm budget. */
export function compareSides(
  earlier: ComparisonSide,
  later: ComparisonSide,
  comparisonCount: number,
  context: DriftContext,
): Comparison {
  const version = sharedVersion([earlier.work, later.work], MIN_SESSIONS_PER_SIDE);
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
    before: summaryOf(before),
    after: summaryOf(after),
    verdict: metrics[0]?.verdict ?? 'too_early',
    metrics,
    also_changed: differencesBetween(before.work, after.work, context),
    notes: [
      ...(excluded > 0
        ? [
            `Left out ${plural(excluded, 'session')} of another scoring version than ${version}, whose scores cannot be compared.`,
          ]
        : []),
      ...notes,
      ...(measures.includes(STEP_TOKENS) ? [STEPS_ONLY_NOTE] : []),
    ],
  };
}
