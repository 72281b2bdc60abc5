import { withFields } from '../base/with-fields.ts';
import type { TestResults } from '../session/test-results.ts';
import { OUTCOME_REASONS, type OutcomeReason } from '../tasks/outcome-reasons.ts';
import { containsAllWorkOf } from './file.ts';
import { withRecomputedScores } from './rescore.ts';
import type { SessionSummary, TaskSummary } from './schema.ts';

/** The outcome reason given external tests. A CI pass is weak: the agent may have edited the tests or done nothing. */
function outcomeReasonAfterTests({ from, passed }: TestResults, task: TaskSummary): string {
  const logReason = task.log_outcome?.reason ?? task.outcome_reason;
  if (!passed) return 'results_failed';
  return from === 'harness' || task.log_outcome?.only_needs_tests ? 'results_passed' : logReason;
}

/**
 * Applies external test results. The tests ran on the final code, so they affect only the last task and unattended
 * tasks.
 */
export function withTestResults<Session extends SessionSummary>(
  session: Session,
  results: TestResults | undefined,
): Session {
  // A benchmark's grade is stronger evidence, so a CI job's results replace it only if they failed.
  if (!results || (results.from === 'job' && results.passed && session.test_results?.from === 'harness'))
    return session;
  const task_metrics = session.task_metrics.map((task, at, all) => {
    if (task.attended !== false && at < all.length - 1) return task;
    const outcome_reason = outcomeReasonAfterTests(results, task);
    const outcome = Object.hasOwn(OUTCOME_REASONS, outcome_reason)
      ? OUTCOME_REASONS[outcome_reason as OutcomeReason].outcome
      : task.outcome;
    return withFields(task, { outcome, outcome_reason });
  });
  return withRecomputedScores(withFields(session, { test_results: results, task_metrics }), session.scorer);
}

/** Carries stored test results over when a transcript is rescored, unless the session has continued since. */
export function withStoredTestResults<Session extends SessionSummary>(
  session: Session,
  earlier: SessionSummary[],
): Session {
  if (session.test_results) return session;
  const same = earlier.find(
    (each) => each.test_results && each.totals.records === session.totals.records && containsAllWorkOf(session, each),
  );
  return withTestResults(session, same?.test_results);
}
