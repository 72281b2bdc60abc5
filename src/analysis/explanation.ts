import { outOf } from '../base/excerpt.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';
import type { TestResults } from '../session/test-results.ts';
import { logPath } from './waste.ts';

/** Why a task ended as it did, in one sentence with no text from the transcript, and where to see it. */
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

/** Null for a task that was scored before there were such sentences. */
function explanationOf(
  { outcome_reason, log_outcome }: Pick<TaskSummary, 'outcome_reason' | 'log_outcome'>,
  { source, test_results }: Pick<SessionSummary, 'source' | 'test_results'>,
): Explanation | null {
  if (test_results && outcome_reason.startsWith('results_')) return resultsExplanation(test_results);
  return log_outcome
    ? { why: log_outcome.why, source: logPath(source, log_outcome.log), line: log_outcome.line }
    : null;
}

/** The explanation, where the outcome is what holds the task back. */
export function faultOf(task: TaskSummary, session: SessionSummary): Explanation | null {
  return task.outcome === 'verified' || task.outcome === 'completed' ? null : explanationOf(task, session);
}
