import { groupBy, mostCommon } from '../base/group.ts';
import { meanOfKnown, round, sumOf, total, totalOfKnown } from '../base/numbers.ts';
import { versionIdOf } from '../metrics/file.ts';
import type { BilledTokens, SessionSummary, TaskSummary } from '../metrics/schema.ts';
import type { Prices } from '../prices/prices.ts';
import type { Spend } from '../prices/spend.ts';
import { byComponent } from '../scoring/formulas.ts';
import { meanFitness } from '../scoring/score-task.ts';
import { billOfTasks } from './billing.ts';
import { describeTaskProblems } from './diagnosis.ts';
import type { TaskInSession } from './distinct-tasks.ts';
import {
  ROW_SCHEMA_VERSION,
  type RowMetricFields,
  type RowOriginFields,
  type RowSpendPersonAndBranchFields,
  type SessionRow,
  type TaskRow,
} from './row-schema.ts';
import type { SessionTasks } from './session-work.ts';

export type SessionIdLookup = (session: SessionSummary) => string;

/** A session's id is its key. Runs that started identically share a key, so they use their file names instead. */
export function createSessionIdLookup(sessions: SessionSummary[]): SessionIdLookup {
  const byKey = groupBy(
    sessions.filter(({ is_only_version }) => !is_only_version),
    ({ session_key }) => session_key,
  );
  return (session) =>
    session.is_only_version || byKey.get(session.session_key)?.length === 1
      ? session.session_key
      : versionIdOf(session);
}

/** The columns that session rows can be sorted by. Sorting needs no row, so only those of one page have to be built. */
export const SESSION_SORT_VALUES = {
  started_at: ({ time }) => time,
  session_average_fitness: ({ tasks }) => meanFitness(tasks),
  tasks: ({ tasks }) => tasks.length,
  pushback_count: ({ tasks }) => sumOf(tasks, (task) => task.pushback_count),
  tokens_used: ({ tasks }) => totalOfKnown(tasks.map((task) => task.tokens_used)),
  wall_time: ({ tasks }) => round(totalOfKnown(tasks.map((task) => task.wall_time)), 3),
} satisfies Record<string, (work: SessionTasks) => number | null>;

function buildOriginFields({ session, tasks, time }: SessionTasks): RowOriginFields {
  const { session_id, project, agent, agent_version } = session;
  const model = mostCommon(tasks.map((task) => task.model));
  return { session_id, project, agent, agent_version, model, started_at: new Date(time).toISOString() };
}

function buildMetricFields(work: SessionTasks, billed: BilledTokens): RowMetricFields {
  const { tasks } = work;
  const { totals, scorer, source } = work.session;
  const sum = (count: (task: TaskSummary) => number): number => sumOf(tasks, count);
  return {
    ...byComponent((component) => round(meanOfKnown(tasks.map((task) => task[component])), 6)),
    pushback_count: SESSION_SORT_VALUES.pushback_count(work),
    frustration_count: sum((task) => task.frustration_count),
    positive_count: sum((task) => task.positive_count),
    interruptions: sum((task) => task.interruptions),
    rejections: sum((task) => task.rejections),
    tool_calls: sum((task) => task.tool_calls),
    failed_tool_calls: sum((task) => task.failed_tool_calls),
    unrecorded_statuses: sum((task) => task.unrecorded_statuses ?? 0),
    tokens_used: SESSION_SORT_VALUES.tokens_used(work),
    wall_time: SESSION_SORT_VALUES.wall_time(work),
    input_tokens: billed.input,
    cache_write_tokens: billed.cache_write,
    cache_read_tokens: billed.cache_read,
    output_tokens: billed.output,
    output_is_lower_bound: totals.output_is_lower_bound,
    cost_usd: round(totalOfKnown(tasks.map((task) => task.cost_usd)), 6),
    antipatterns_detected: [...new Set(tasks.flatMap((task) => task.antipatterns_detected))],
    scoring_version: scorer.version,
    profile: scorer.profile,
    embedder: scorer.embedder,
    user_intent: tasks[0]?.user_intent ?? '',
    source,
  };
}

function buildSpendPersonAndBranchFields(
  { session, tasks }: SessionTasks,
  spend: Spend,
): RowSpendPersonAndBranchFields {
  return {
    spend_usd: spend.usd,
    spend_is_lower_bound: spend.is_lower_bound,
    spend_estimated_usd: spend.estimated_usd,
    unpriced_tokens: total(Object.values(spend.unpriced_models)),
    person: session.person ?? null,
    branch: mostCommon(tasks.map((task) => task.branch ?? null)),
  };
}

/** A session's row, from only the tasks that the report counts, so that the rows add up to the report's totals. */
export function buildSessionRow(work: SessionTasks, idOf: SessionIdLookup, prices: Prices): SessionRow {
  const { session, tasks } = work;
  const countOutcome = (outcome: TaskSummary['outcome']): number =>
    tasks.filter((task) => task.outcome === outcome).length;
  const { tokens, spend } = billOfTasks(
    tasks.map((task) => ({ session, task })),
    prices,
  );
  return {
    schema_version: ROW_SCHEMA_VERSION,
    id: idOf(session),
    ...buildOriginFields(work),
    ended_at: new Date(session.ended_at).toISOString(),
    session_average_fitness: meanFitness(tasks) as number,
    tasks: tasks.length,
    tasks_with_pushback: tasks.filter((task) => task.pushback_count > 0).length,
    verified_tasks: countOutcome('verified'),
    unverified_tasks: countOutcome('unverified'),
    failed_tasks: countOutcome('failed'),
    ...buildMetricFields(work, tokens),
    ...buildSpendPersonAndBranchFields(work, spend),
  };
}

export function buildTaskRow(
  { session, task, number, time }: TaskInSession,
  idOf: SessionIdLookup,
  prices: Prices,
): TaskRow {
  const work = { session, tasks: [task], time };
  const { tokens, spend } = billOfTasks([{ session, task }], prices);
  return {
    schema_version: ROW_SCHEMA_VERSION,
    id: task.id,
    session: idOf(session),
    task: number,
    ...buildOriginFields(work),
    overall_fitness: task.overall_fitness,
    outcome: task.outcome,
    outcome_reason: task.outcome_reason,
    problems: describeTaskProblems(task),
    ...buildMetricFields(work, tokens),
    line: task.line,
    ...buildSpendPersonAndBranchFields(work, spend),
  };
}
