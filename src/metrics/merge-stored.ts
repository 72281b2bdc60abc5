import { asObjects, isSameJson } from '../base/json.ts';
import { containsAllWorkOf } from './file.ts';
import { withPerson } from './person.ts';
import { restoreDeletedSubAgents } from './restore-sub-agents.ts';
import type { SessionMetrics } from './schema.ts';
import { withStoredTestResults } from './test-results.ts';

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
  const named = withPerson(session, session.person ?? versions.find(({ person }) => person)?.person);
  return withStoredTestResults(
    versions.reduce((merged, each) => keepRemovedRuleResults(restoreDeletedSubAgents(merged, each), each), named),
    versions,
  );
}
