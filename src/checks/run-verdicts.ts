import { sessionsOf, type TaskInSession } from '../analysis/distinct-tasks.ts';
import { resultsExplanation } from '../analysis/explanation.ts';
import { NO_ANSWER_SENTENCE, type UnansweredRun } from '../analysis/gate.ts';
import { plural } from '../base/excerpt.ts';
import type { TestResults } from '../session/test-results.ts';
import type { Place, Verdict } from './verdict.ts';

function noneOf(rule: string, source: Verdict['source'], places: Place[], evidence: string): Verdict {
  const status = places.length > 0 ? 'failed' : 'passed';
  return {
    name: rule,
    rule,
    level: 'error',
    source,
    status,
    actual: places.length,
    limit: 0,
    bound: 'max',
    unit: 'count',
    evidence,
    places,
  };
}

export function resultsVerdict(results: TestResults): Verdict {
  const { why, source, line } = resultsExplanation(results);
  const places = results.passed ? [] : [{ session_id: '', source, line, message: why }];
  const evidence = `${plural(results.tests ?? 0, 'test')} in ${plural(results.files.length, 'file')}`;
  return { ...noneOf("the job's tests pass", 'results', places, evidence), actual: results.failed };
}

/** None where every run got an answer. With nothing else to judge, the check has no data and has not failed. */
export function unansweredVerdicts(runs: UnansweredRun[], judged: TaskInSession[]): Verdict[] {
  if (runs.length === 0) return [];
  const places = runs.map(({ source, line }) => ({ session_id: '', source, line, message: NO_ANSWER_SENTENCE }));
  const evidence = `${plural(runs.length, 'run')} with no answer, beside ${plural(sessionsOf(judged).length, 'session')}`;
  const verdict = noneOf('every run gets an answer', 'input', places, evidence);
  return [judged.length > 0 ? verdict : { ...verdict, status: 'no_data' }];
}
