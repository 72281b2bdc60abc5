import { formatCountOutOf } from '../base/excerpt.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';
import type { TestResults } from '../session/test-results.ts';
import { isSuccess } from '../tasks/task.ts';
import { resolveLogPath } from './waste.ts';

/** One sentence on why a task ended as it did, and where to look. It never contains transcript text. */
export interface LocatedExplanation {
  why: string;
  source: string;
  line: number | null;
}

export function explainTestResults({
  from,
  passed,
  tests,
  failed,
  files: [source = ''],
}: TestResults): LocatedExplanation {
  const subject = from === 'harness' ? "the benchmark's tests" : "the job's tests";
  const counted =
    !passed && failed && tests ? `${formatCountOutOf(failed, tests)} of ${subject}` : `T${subject.slice(1)}`;
  return { why: `${counted} ${passed ? 'passed' : 'failed'}.`, source, line: null };
}

/** Why a task did not succeed. Null if it succeeded, or if its metrics have no `log_outcome`. */
export function explainUnsuccessfulTask(
  { outcome, outcome_reason, log_outcome }: TaskSummary,
  { source, test_results }: Pick<SessionSummary, 'source' | 'test_results'>,
): LocatedExplanation | null {
  if (isSuccess(outcome)) return null;
  if (test_results && outcome_reason === 'results_failed') return explainTestResults(test_results);
  return log_outcome
    ? { why: log_outcome.why, source: resolveLogPath(source, log_outcome.log), line: log_outcome.line }
    : null;
}
