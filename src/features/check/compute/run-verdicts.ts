import { sessionsOf, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { type Explanation, resultsExplanation } from '../../../analysis/explanation.ts';
import { gapsIn, worstCase } from '../../../analysis/gaps.ts';
import { NO_ANSWER_SENTENCE, type UnansweredRun } from '../../../analysis/gate.ts';
import { plural } from '../../../base/excerpt.ts';
import type { TestResults } from '../../../session/test-results.ts';
import type { EvidenceLocation, Verdict } from './verdict.ts';

function locationOf({ source, line, why }: Explanation): EvidenceLocation {
  return { session_id: '', source, line, message: why };
}

function zeroLimitVerdict(
  rule: string,
  source: Verdict['source'],
  places: EvidenceLocation[],
  evidence: string,
): Verdict {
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
  const places = results.passed ? [] : [locationOf(resultsExplanation(results))];
  const evidence = `${plural(results.tests ?? 0, 'test')} in ${plural(results.files.length, 'file')}`;
  return { ...zeroLimitVerdict("the job's tests pass", 'results', places, evidence), actual: results.failed };
}

/** Empty if every input was judged. */
export function unjudgedVerdicts(unjudged: Explanation[]): Verdict[] {
  if (unjudged.length === 0) return [];
  const verdict = zeroLimitVerdict(
    'every session is judged',
    'input',
    unjudged.map(locationOf),
    `${plural(unjudged.length, 'input')} could not be judged`,
  );
  return [{ ...verdict, status: 'no_data' }];
}

/**
 * Changes a pass to `no_data` if the check would fail in the worst case for the gaps in the logs. `judge` must always
 * return the same checks in the same order.
 */
export function judgeWithGaps(entries: TaskInSession[], judge: (entries: TaskInSession[]) => Verdict[]): Verdict[] {
  const verdicts = judge(entries);
  const gaps = gapsIn(entries);
  if (gaps.length === 0) return verdicts;
  const worst = [judge(worstCase(entries, 'failed')), judge(worstCase(entries, 'unverified'))];
  return verdicts.map((verdict, at) =>
    verdict.status === 'passed' && worst.some((each) => each[at]?.status === 'failed')
      ? {
          ...verdict,
          status: 'no_data',
          evidence: `${verdict.evidence}; what the logs lack could break the limit`,
          places: gaps.map(locationOf),
        }
      : verdict,
  );
}

/**
 * Empty if every run got an answer. If there are no other sessions to judge, the status is `no_data` and not `failed`.
 */
export function unansweredVerdicts(runs: UnansweredRun[], judged: TaskInSession[]): Verdict[] {
  if (runs.length === 0) return [];
  const places = runs.map((run) => locationOf({ ...run, why: NO_ANSWER_SENTENCE }));
  const evidence = `${plural(runs.length, 'run')} with no answer, beside ${plural(sessionsOf(judged).length, 'session')}`;
  const verdict = zeroLimitVerdict('every run gets an answer', 'input', places, evidence);
  return [judged.length > 0 ? verdict : { ...verdict, status: 'no_data' }];
}
