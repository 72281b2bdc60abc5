import { addToGroup } from '../base/group.ts';
import { total, totalOfKnown } from '../base/numbers.ts';
import { responseIdsOf, sessionResponseLists, totalBilledTokens } from './billing.ts';
import type { TurnWithWork } from './derive-tasks.ts';
import { type GitFacts, joinGitFacts } from './git-facts.ts';
import type { BilledResponse, SessionMetrics, StepMetrics, TaskMetrics } from './schema.ts';
import { isProductiveStep } from './step-metrics.ts';
import { loadTurnsWithWork, withTurns } from './stored-turns.ts';

/** A stored turn, or a task of a file that has no turns. */
type StoredWork = TurnWithWork | TaskMetrics;
type IsLost = (place: { log?: string }) => boolean;

function sessionSteps({ task_metrics }: SessionMetrics): StepMetrics[] {
  return task_metrics.flatMap((task) => task.execution_trace);
}

/** What the deleted logs held. Each step and response is listed under the last one before it that is still there. */
function findLostWork(
  stored: StoredWork[],
  isLost: IsLost,
  remaining: Set<string>,
): { steps: Map<number, StepMetrics[]>; responses: Map<string, BilledResponse[]> } {
  const lost = { steps: new Map<number, StepMetrics[]>(), responses: new Map<string, BilledResponse[]>() };
  let [line, id] = [0, ''];
  for (const step of stored.flatMap(({ execution_trace }) => execution_trace)) {
    if (step.log === undefined) line = step.line;
    else if (isLost(step)) addToGroup(lost.steps, line, step);
  }
  for (const response of stored.flatMap(({ responses }) => responses)) {
    if (remaining.has(response.id)) id = response.id;
    else addToGroup(lost.responses, id, response);
  }
  return lost;
}

function showsNoWork({ log_outcome }: TurnWithWork): boolean {
  return log_outcome?.reason === 'no_code_changed' || log_outcome?.reason === 'delegated';
}

function take<Key, Item>(groups: Map<Key, Item[]>, key: Key): Item[] {
  const items = groups.get(key) ?? [];
  groups.delete(key);
  return items;
}

/** The commits and edits of the stored turn that the remaining logs no longer show. */
function lostGitFacts({ commits, edit_hashes }: StoredWork, turn: TurnWithWork): GitFacts {
  return {
    commits: commits?.filter((old) => !turn.commits?.some(({ line, log }) => line === old.line && log === old.log)),
    edit_hashes: edit_hashes?.filter((old) => !turn.edit_hashes?.some(({ file }) => file === old.file)),
  };
}

function restoreTurn(
  turn: TurnWithWork,
  earlier: StoredWork,
  lost: ReturnType<typeof findLostWork>,
  isLost: IsLost,
): TurnWithWork {
  const execution_trace = turn.execution_trace.flatMap((step) => [
    step,
    ...(step.log ? [] : take(lost.steps, step.line)),
  ]);
  const responses = turn.responses.flatMap((response) => [response, ...take(lost.responses, response.id)]);
  const steps = execution_trace.filter(isLost);
  if (steps.length === 0) return { ...turn, responses, response_count: responses.length };
  const { message, start_probability, undone, decides_outcome, interruptions, rejections } = turn;
  if ('response_count' in earlier && earlier.response_count === responses.length)
    return { ...earlier, message, start_probability, undone, decides_outcome, interruptions, rejections };

  const logs = new Set(steps.map(({ log }) => log));
  const tokens = totalOfKnown(steps.map((step) => step.tokens));
  const {
    line,
    log_outcome = { reason: (earlier as TaskMetrics).outcome_reason, why: 'The log that showed this is gone.', line },
  } = earlier;
  return {
    ...turn,
    // If the later work changed no code, the earlier outcome still applies.
    log_outcome: showsNoWork(turn) ? log_outcome : turn.log_outcome,
    changes: [...turn.changes, ...steps.flatMap(({ changes = [] }) => changes)],
    ...joinGitFacts([lostGitFacts(earlier, turn), turn]),
    tokens_used: totalOfKnown([turn.tokens_used, tokens]),
    step_tokens: totalOfKnown([turn.step_tokens, tokens]),
    tool_calls: execution_trace.length,
    failed_tool_calls: turn.failed_tool_calls + steps.filter((step) => step.status === 'failed').length,
    productive_steps: turn.productive_steps + steps.filter(isProductiveStep).length,
    response_count: responses.length,
    findings: [...turn.findings, ...earlier.findings.filter(({ log }) => logs.has(log))],
    execution_trace,
    responses,
  };
}

/** Restores from the stored version the work of sub-agents whose logs were deleted before the session continued. */
export function restoreDeletedSubAgents(session: SessionMetrics, earlier: SessionMetrics): SessionMetrics {
  const logs = new Set(sessionSteps(session).map(({ log }) => log));
  const isLost: IsLost = ({ log }) => log !== undefined && !logs.has(log);
  if (!sessionSteps(earlier).some(isLost)) return session;
  const before = new Set(sessionResponseLists(earlier).flatMap(responseIdsOf));
  const now = new Set(sessionResponseLists(session).flatMap(responseIdsOf));
  const hasGrown = [...now].some((id) => !before.has(id));
  // If every response is still there, the steps have only moved to another log.
  const hasLostWork = ({ execution_trace, responses }: StoredWork): boolean =>
    execution_trace.some(isLost) && responses.some(({ id }) => !now.has(id));
  const stored = ((earlier.turns ? loadTurnsWithWork(earlier) : earlier.task_metrics) as StoredWork[]).filter(
    hasLostWork,
  );
  const byResponse = new Map(stored.flatMap((work) => work.responses.map(({ id }) => [id, work])));
  if (!hasGrown || ![...byResponse.keys()].some((id) => now.has(id))) return session;

  const lost = findLostWork(stored, isLost, now);
  const turns = loadTurnsWithWork(session).map((turn) => {
    const work = turn.responses.map(({ id }) => byResponse.get(id)).find(Boolean);
    return work ? restoreTurn(turn, work, lost, isLost) : turn;
  });
  // An outcome that was judged without the restored edits must not decide its task's outcome.
  for (const turn of turns) if (showsNoWork(turn)) turn.decides_outcome = undefined;
  const known = new Set(responseIdsOf(session.overhead_responses));
  const overhead_responses = [
    ...session.overhead_responses,
    ...earlier.overhead_responses.filter(({ id }) => !known.has(id)),
  ];
  const hadLog = new Set(
    sessionSteps(earlier).flatMap(({ kind, log, line }) => (kind === 'agent' && !log ? line : [])),
  );
  const missing =
    session.missing_log_lines?.filter((line) => !hadLog.has(line) || earlier.missing_log_lines?.includes(line)) ?? [];
  return {
    ...withTurns(session, turns),
    totals: {
      ...session.totals,
      tool_calls: total(turns.map((turn) => turn.tool_calls)),
      failed_tool_calls: total(turns.map((turn) => turn.failed_tool_calls)),
      records: Math.max(session.totals.records, earlier.totals.records),
      missing_sub_agent_logs: missing.length,
      tokens: totalBilledTokens([overhead_responses, ...turns.map((turn) => turn.responses)]),
    },
    missing_log_lines: missing.length > 0 ? missing : undefined,
    assertions: session.assertions?.map((result) => {
      const old = earlier.assertions?.find(({ id }) => id === result.id);
      return result.status === 'no_data' && old?.status === 'failed' ? old : result;
    }),
    overhead_responses,
  };
}
