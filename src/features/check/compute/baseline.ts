import * as z from 'zod';
import { distinctSessions, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { significanceLevel } from '../../../analysis/error-budget.ts';
import {
  FITNESS_MEASURE,
  HEADLINE_MEASURES,
  type Measure,
  measuredValues,
  measureSessions,
  STEP_TOKENS_MEASURE,
  TOKENS_MEASURE,
  undercountsOutput,
} from '../../../analysis/measures.ts';
import { filterByVersion, newestVersion } from '../../../analysis/scoring-versions.ts';
import type { Selection } from '../../../analysis/selection.ts';
import { groupTasksBySession } from '../../../analysis/session-work.ts';
import { UNIT_SCALES } from '../../../analysis/units.ts';
import { type Filters, formatLocalDate, portableProjectFilter } from '../../../analysis/window.ts';
import { digest } from '../../../base/digest.ts';
import { UserError } from '../../../base/errors.ts';
import { groupBy } from '../../../base/group.ts';
import { asNumber, asObject, isSameJson, parseJson } from '../../../base/json.ts';
import { round } from '../../../base/numbers.ts';
import { responseIdsOf } from '../../../metrics/billing.ts';
import { type Scorer, type SessionSummary, scorerSchema } from '../../../metrics/schema.ts';
import { describeScorerDifference, isComparable, isUpToDate } from '../../../metrics/scorer.ts';
import { judgeAgainstHistory, MIN_SESSIONS_FOR_SPREAD } from './expected-range.ts';
import type { Verdict } from './verdict.ts';

const BASELINE_FORMAT_VERSION = 1;
const BASELINE_FILTER_NAMES = ['project', 'agent', 'model'] as const;

const shareListSchema = z.array(z.number().min(0).max(1));
const amountListSchema = z.array(z.number().min(0));

const baselineSchema = z.object({
  baseline_version: z.literal(BASELINE_FORMAT_VERSION),
  scorer: scorerSchema,
  filters: z.partialRecord(z.enum(BASELINE_FILTER_NAMES), z.string()),
  from: z.iso.date(),
  until: z.iso.date(),
  sessions: z.int().min(1),
  output_is_lower_bound: z.boolean(),
  /** One value per session. */
  values: z.object({
    fitness: shareListSchema.min(1),
    conformance: shareListSchema,
    pushback_rate: shareListSchema,
    tokens: amountListSchema,
    step_tokens: amountListSchema,
  }),
  /** Hashes of the window's tasks when the baseline was created. */
  covers: z.array(z.string()).optional(),
});

export type BaselineFile = z.infer<typeof baselineSchema>;

function baselineKeyForMeasure(measure: Measure): keyof BaselineFile['values'] {
  return measure === STEP_TOKENS_MEASURE ? 'step_tokens' : (measure.id as keyof BaselineFile['values']);
}

/** Stores a project folder by its name only, so that the baseline also works on other machines. */
function toPortableFilters(filters: Filters): BaselineFile['filters'] {
  const named = { ...filters, project: filters.project && portableProjectFilter(filters.project) };
  return Object.fromEntries(
    BASELINE_FILTER_NAMES.flatMap((key) => (named[key] ? [[key, named[key].toLowerCase()]] : [])),
  );
}

/**
 * The scorer that a baseline must match. If all the window's sessions have an older version, a baseline of that one is
 * valid.
 */
export function scorerOfWindow({ current, scope: { scorer } }: Selection): Scorer {
  const version = newestVersion(current) ?? scorer.version;
  const earlier = version < scorer.version ? filterByVersion(current, version).at(-1)?.session.scorer : undefined;
  if (!earlier) return scorer;
  const { classifier, embedder, baselines } = earlier;
  return { ...scorer, version, classifier, embedder, baselines };
}

/** A hash of the task that changes when the task continues or gets pushback. */
function taskStateHash({ task }: TaskInSession): string {
  return digest(task.id, responseIdsOf(task.responses).at(-1) ?? null, task.pushback_count).slice(0, 12);
}

/**
 * The fallback for a baseline without `covers`. Sessions from its last day are recognised as part of it by their
 * fitness.
 */
function tasksSinceBaselineDate({ until, values }: BaselineFile, entries: TaskInSession[]): TaskInSession[] {
  const inBaseline = groupTasksBySession(entries).filter(
    (work) =>
      formatLocalDate(work.time) === until &&
      values.fitness.includes(round(measuredValues(measureSessions([work], FITNESS_MEASURE))[0] ?? -1, 6)),
  );
  return entries.filter(
    ({ session, time }) => formatLocalDate(time) >= until && !inBaseline.some((work) => work.session === session),
  );
}

/** Excludes the tasks in the baseline and earlier ones, because they would hide a regression in the newer tasks. */
export function tasksSinceBaseline(baseline: BaselineFile, entries: TaskInSession[]): TaskInSession[] {
  const { covers, from } = baseline;
  if (!covers) return tasksSinceBaselineDate(baseline, entries);
  const covered = new Set(covers);
  const others = entries.filter((entry) => !covered.has(taskStateHash(entry)));
  return others.length === entries.length ? entries : others.filter(({ time }) => formatLocalDate(time) >= from);
}

/** A baseline is valid for one scorer only, so sessions from other scorers cannot be compared with it. */
export function splitByScorer(
  entries: TaskInSession[],
  scorer: Scorer,
): { sameScorer: TaskInSession[]; others: SessionSummary[] } {
  const groups = groupBy(entries, ({ session }) => isUpToDate(session.scorer, scorer));
  return { sameScorer: groups.get(true) ?? [], others: distinctSessions(groups.get(false) ?? []) };
}

/** Builds a baseline from `entries`, the window's tasks that were scored with the selection's scorer. */
export function buildBaselineFile(
  entries: TaskInSession[],
  { current, scope: { scorer, filters } }: Selection,
): BaselineFile {
  const work = groupTasksBySession(entries);
  const values = [...HEADLINE_MEASURES, STEP_TOKENS_MEASURE].map((measure) => [
    baselineKeyForMeasure(measure),
    measureSessions(work, measure).map(({ value }) => round(UNIT_SCALES[measure.unit].from(value), 6)),
  ]);
  return {
    baseline_version: BASELINE_FORMAT_VERSION,
    scorer,
    filters: toPortableFilters(filters),
    from: formatLocalDate(entries[0]?.time ?? 0),
    until: formatLocalDate(entries.at(-1)?.time ?? 0),
    sessions: work.length,
    output_is_lower_bound: work.some(undercountsOutput),
    values: Object.fromEntries(values),
    covers: current.map(taskStateHash).sort(),
  };
}

export function parseBaseline(text: string): BaselineFile {
  const value = parseJson(text);
  if (value === undefined) throw new UserError('not valid JSON');
  const version = asNumber(asObject(value).baseline_version);
  if (version === null) throw new UserError('not a baseline');
  if (version > BASELINE_FORMAT_VERSION) throw new UserError(`a baseline of format ${version}, written by a newer obs`);
  const parsed = baselineSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new UserError(`a damaged baseline: ${issue?.path.join('.')}: ${issue?.message}`);
}

/** Why the baseline cannot be compared with this run, or null if it can. */
export function describeBaselineMismatch(
  { scorer: baselineScorer, filters: baselineFilters }: BaselineFile,
  scorer: Scorer,
  filters: Filters,
): string | null {
  if (!isComparable(baselineScorer, scorer))
    return `it was made with the ${baselineScorer.profile} profile and embedder ${baselineScorer.embedder}, and this run has ${scorer.profile} and ${scorer.embedder}`;
  const setting = (['weights', 'baselines'] as const).find((key) => !isSameJson(baselineScorer[key], scorer[key]));
  const difference =
    describeScorerDifference(baselineScorer, scorer) ?? (setting && `other "${setting}" in the settings`);
  if (difference) return `it was made with ${difference}`;
  const currentFilters = toPortableFilters(filters);
  const filter = BASELINE_FILTER_NAMES.find((key) => baselineFilters[key] !== currentFilters[key]);
  const scopeText = (name: string | undefined): string => (name ? `${filter} ${name}` : `every ${filter}`);
  return filter
    ? `it covers ${scopeText(baselineFilters[filter])}, and this run ${scopeText(currentFilters[filter])}`
    : null;
}

/**
 * One verdict for each headline measure in the baseline. With only a few sessions in the baseline, only fitness is
 * judged.
 */
export function judgeAgainstBaseline(baseline: BaselineFile, entries: TaskInSession[]): Verdict[] {
  const work = groupTasksBySession(entries);
  const stepsOnly = baseline.output_is_lower_bound || work.some(undercountsOutput);
  return HEADLINE_MEASURES.flatMap((headline): Verdict[] => {
    const measure = headline === TOKENS_MEASURE && stepsOnly ? STEP_TOKENS_MEASURE : headline;
    const { unit, better } = measure;
    const baselineValues = baseline.values[baselineKeyForMeasure(measure)].map(UNIT_SCALES[unit].to);
    if (measure !== FITNESS_MEASURE && baselineValues.length < MIN_SESSIONS_FOR_SPREAD) return [];
    const expectation = {
      unit,
      better,
      measure,
      alpha: significanceLevel(measure, true, HEADLINE_MEASURES.length - 1),
    };
    const result = judgeAgainstHistory(
      entries,
      measuredValues(measureSessions(work, measure)),
      baselineValues,
      expectation,
      `in the baseline of ${baseline.until}`,
    );
    const rule = `${baselineKeyForMeasure(measure)} holds the baseline`;
    return [{ name: rule, rule, level: 'error', source: 'baseline', ...result }];
  });
}
