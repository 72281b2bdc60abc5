import type { TestResults } from '../session/test-results.ts';
import { ENDINGS, type Ending } from '../tasks/endings.ts';
import { containsSession } from './file.ts';
import { withScores } from './rescore.ts';
import type { SessionSummary, TaskSummary } from './schema.ts';

/** A job's tests are the ones that the agent could edit, and they pass just as well on code that it never changed. */
function outcomeReasonWith({ from, passed }: TestResults, task: TaskSummary): string {
  const logReason = task.log_outcome?.reason ?? task.outcome_reason;
  if (!passed) return 'results_failed';
  return from === 'harness' || task.log_outcome?.only_needs_tests ? 'results_passed' : logReason;
}

/** The session as tests outside it judge it. They ran on the final code, and leave earlier answered tasks as they were. */
export function withTestResults<Session extends SessionSummary>(
  session: Session,
  results: TestResults | undefined,
): Session {
  // A benchmark's grade is the stronger evidence, and only failing tests are news beside it.
  if (!results || (results.from === 'job' && results.passed && session.test_results?.from === 'harness'))
    return session;
  const task_metrics = session.task_metrics.map((task, at, all) => {
    if (task.attended !== false && at < all.length - 1) return task;
    const outcome_reason = outcomeReasonWith(results, task);
    const outcome = Object.hasOwn(ENDINGS, outcome_reason) ? ENDINGS[outcome_reason as Ending].outcome : task.outcome;
    return { ...task, outcome, outcome_reason };
  });
  return withScores({ ...session, test_results: results, task_metrics }, session.scorer);
}

/** Scoring a transcript again does not lose the results that were given with it, unless the run has gone on since. */
export function withStoredTestResults<Session extends SessionSummary>(
  session: Session,
  earlier: SessionSummary[],
): Session {
  if (session.test_results) return session;
  const same = earlier.find(
    (each) => each.test_results && each.totals.records === session.totals.records && containsSession(session, each),
  );
  return withTestResults(session, same?.test_results);
}
