import { outOf } from '../base/excerpt.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';
import type { TestResults } from '../session/test-results.ts';
import { isSuccess } from '../tasks/task.ts';
import { logPath } from './waste.ts';

/** One sentence on why a task ended as it did, and where to look. It never contains transcript text. */
export interface Explanation {
  why: string;
  source: string;
  line: number | null;
}

export function resultsExplanation({ from, passed, tests, failed, files: [source = ''] }: TestResults): Explanation {
  const subject = from === 'harness' ? "the benchmark's tests" : "the job's tests";
  const counted = !passed && failed && tests ? `${outOf(failed, tests)} of ${subject}` : `T${subject.slice(1)}`;
  return { why: `${counted} ${passed ? 'passed' : 'failed'}.`, source, line: null };
}

/** Why a task did not succeed. Null if it succeeded, or if its metrics have no `log_outcome`. */
export function faultOf(
  { outcome, outcome_reason, log_outcome }: TaskSummary,
  { source, test_results }: SessionSummary,
): Explanation | null {
  if (isSuccess(outcome)) return null;
  if (test_results && outcome_reason === 'results_failed') return resultsExplanation(test_results);
  return log_outcome
    ? { why: log_outcome.why, source: logPath(source, log_outcome.log), line: log_outcome.line }
    : null;
}
