import { asObjects, isSameJson } from '../base/json.ts';
import { total, totalOfKnown } from '../base/numbers.ts';
import { responseIdsOf, sessionResponseLists, totalBilledTokens } from './billing.ts';
import { containsAllWorkOf } from './file.ts';
import { withRecomputedScores } from './rescore.ts';
import type { SessionMetrics, StepMetrics, TaskMetrics } from './schema.ts';
import { withStoredTestResults } from './test-results.ts';

function sessionSteps({ task_metrics }: SessionMetrics): StepMetrics[] {
  return task_metrics.flatMap((task) => task.execution_trace);
}

/** Adds back the sub-agent steps that the stored version of the task has and the new version lacks. */
function restoreTaskSubAgentSteps(
  task: TaskMetrics,
  earlier: TaskMetrics,
  isLost: (step: { log?: string }) => boolean,
): TaskMetrics {
  const [known, before] = [task, earlier].map(({ responses }) => new Set(responseIdsOf(responses))) as [
    Set<string>,
    Set<string>,
  ];
  const { user_signals, lesson_facts, attended, interruptions, rejections } = task;
  if (responseIdsOf(task.responses).every((id) => before.has(id)))
    return { ...earlier, user_signals, lesson_facts, attended, interruptions, rejections };

  const lastLine = earlier.execution_trace.findLast((step) => step.log === undefined)?.line ?? 0;
  const firstNew = task.execution_trace.findIndex((step) => step.log === undefined && step.line > lastLine);
  const added = firstNew < 0 ? [] : task.execution_trace.slice(firstNew);
  const lost = earlier.execution_trace.filter(isLost);
  const findings = [...task.findings, ...earlier.findings.filter(isLost)];
  const lostTokens = totalOfKnown(lost.map((step) => step.tokens));
  const lostProductiveSteps = lost.filter((step) => step.status === 'ok' && !step.repeat).length;
  // If the later work changed no code, the earlier outcome still applies.
  const { outcome, outcome_reason, log_outcome } = task.outcome === 'completed' ? earlier : task;
  return {
    ...task,
    outcome,
    outcome_reason,
    log_outcome,
    tokens_used: totalOfKnown([task.tokens_used, lostTokens]),
    step_tokens: totalOfKnown([task.step_tokens, lostTokens]),
    tool_calls: task.tool_calls + lost.length,
    failed_tool_calls: task.failed_tool_calls + lost.filter((step) => step.status === 'failed').length,
    productive_steps: task.productive_steps + lostProductiveSteps,
    findings,
    antipatterns_detected: [...new Set(findings.map(({ id }) => id))],
    execution_trace: [...earlier.execution_trace, ...added],
    responses: [...task.responses, ...earlier.responses.filter(({ id }) => !known.has(id))],
  };
}

/** Restores from the stored version the work of sub-agents whose logs were deleted before the session continued. */
function restoreDeletedSubAgents(session: SessionMetrics, earlier: SessionMetrics): SessionMetrics {
  const logs = new Set(sessionSteps(session).map(({ log }) => log));
  const isLost = ({ log }: { log?: string }): boolean => log !== undefined && !logs.has(log);
  const before = new Set(sessionResponseLists(earlier).flatMap(responseIdsOf));
  const now = new Set(sessionResponseLists(session).flatMap(responseIdsOf));
  const hasGrown = [...now].some((id) => !before.has(id));
  // If every response is still there, the steps have only moved to another log.
  const hasLostWork = ({ execution_trace, responses }: TaskMetrics): boolean =>
    execution_trace.some(isLost) && responses.some(({ id }) => !now.has(id));
  const tasksWithLostSteps = new Map(earlier.task_metrics.filter(hasLostWork).map((task) => [task.id, task]));
  if (!hasGrown || !session.task_metrics.some(({ id }) => tasksWithLostSteps.has(id))) return session;

  const task_metrics = session.task_metrics.map((task) => {
    const old = tasksWithLostSteps.get(task.id);
    return old ? restoreTaskSubAgentSteps(task, old, isLost) : task;
  });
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
  const merged = {
    ...session,
    totals: {
      ...session.totals,
      tool_calls: total(task_metrics.map((task) => task.tool_calls)),
      failed_tool_calls: total(task_metrics.map((task) => task.failed_tool_calls)),
      records: Math.max(session.totals.records, earlier.totals.records),
      missing_sub_agent_logs: missing.length,
      tokens: totalBilledTokens([overhead_responses, ...task_metrics.map((task) => task.responses)]),
    },
    missing_log_lines: missing.length > 0 ? missing : undefined,
    assertions: session.assertions?.map((result) => {
      const old = earlier.assertions?.find(({ id }) => id === result.id);
      return result.status === 'no_data' && old?.status === 'failed' ? old : result;
    }),
    task_metrics,
    overhead_responses,
  };
  return withRecomputedScores(merged, session.scorer);
}

function listCustomRuleBreaches({
  scorer,
  task_metrics,
  earlier_rules = [],
}: SessionMetrics): NonNullable<SessionMetrics['earlier_rules']> {
  const current = asObjects(scorer.rules.custom_rules).map(({ advice: _, ...rule }) => ({
    rule,
    breaches: task_metrics.flatMap((task) =>
      task.findings
        .filter(({ id }) => id === rule.id)
        .slice(0, 1)
        .map(({ lines, log, message }) => ({ task: task.id, line: lines[0] ?? task.line, log, message })),
    ),
  }));
  return [...current, ...earlier_rules];
}

/**
 * Keeps the results of assertions and custom rules that were removed from the settings. Another branch may still use
 * them.
 */
function keepRemovedRuleResults(session: SessionMetrics, earlier: SessionMetrics): SessionMetrics {
  const { assertions = [], earlier_rules = [], totals, scorer } = session;
  if (
    totals.records !== earlier.totals.records ||
    scorer.version !== earlier.scorer.version ||
    !containsAllWorkOf(session, earlier)
  )
    return session;
  const known = listCustomRuleBreaches(session);
  const rules = listCustomRuleBreaches(earlier).filter(
    ({ rule }) => !known.some((each) => isSameJson(each.rule, rule)),
  );
  const results = (earlier.assertions ?? []).filter(({ id }) => !assertions.some((each) => each.id === id));
  if (rules.length + results.length === 0) return session;
  return {
    ...session,
    ...(results.length > 0 && { assertions: [...assertions, ...results] }),
    ...(rules.length > 0 && { earlier_rules: [...earlier_rules, ...rules] }),
  };
}

/**
 * Adds facts that only the stored versions have, so that rescoring loses nothing. Returns `session` itself if there are
 * none.
 */
export function mergeStoredVersions(session: SessionMetrics, versions: SessionMetrics[]): SessionMetrics {
  return withStoredTestResults(
    versions.reduce((merged, each) => keepRemovedRuleResults(restoreDeletedSubAgents(merged, each), each), session),
    versions,
  );
}
