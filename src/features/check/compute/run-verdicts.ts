import { distinctSessions, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { explainTestResults, type LocatedExplanation } from '../../../analysis/explanation.ts';
import { explainLogGaps, rescoreAsWorstCase } from '../../../analysis/gaps.ts';
import { NO_ANSWER_SENTENCE, type UnansweredRun } from '../../../analysis/gate.ts';
import { plural } from '../../../base/excerpt.ts';
import type { TestResults } from '../../../session/test-results.ts';
import type { EvidenceLocation, Verdict } from './verdict.ts';

function toEvidenceLocation({ source, line, why }: LocatedExplanation): EvidenceLocation {
  return { session_id: '', source, line, message: why };
}

function buildZeroLimitVerdict(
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

export function buildTestResultsVerdict(results: TestResults): Verdict {
  const places = results.passed ? [] : [toEvidenceLocation(explainTestResults(results))];
  const evidence = `${plural(results.tests ?? 0, 'test')} in ${plural(results.files.length, 'file')}`;
  return { ...buildZeroLimitVerdict("the job's tests pass", 'results', places, evidence), actual: results.failed };
}

/** One `no_data` verdict that lists the inputs that could not be judged, or none if there are no such inputs. */
export function buildUnjudgedInputVerdicts(unjudged: LocatedExplanation[]): Verdict[] {
  if (unjudged.length === 0) return [];
  const verdict = buildZeroLimitVerdict(
    'every session is judged',
    'input',
    unjudged.map(toEvidenceLocation),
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
  const gaps = explainLogGaps(entries);
  if (gaps.length === 0) return verdicts;
  const worst = [judge(rescoreAsWorstCase(entries, 'failed')), judge(rescoreAsWorstCase(entries, 'unverified'))];
  return verdicts.map((verdict, at) =>
    verdict.status === 'passed' && worst.some((each) => each[at]?.status === 'failed')
      ? {
          ...verdict,
          status: 'no_data',
          evidence: `${verdict.evidence}; what the logs lack could break the limit`,
          places: gaps.map(toEvidenceLocation),
        }
      : verdict,
  );
}

/**
 * One failed verdict for the runs that got no answer, if any. It is `no_data` if there are no other sessions to judge.
 */
export function buildUnansweredRunVerdicts(runs: UnansweredRun[], judged: TaskInSession[]): Verdict[] {
  if (runs.length === 0) return [];
  const places = runs.map((run) => toEvidenceLocation({ ...run, why: NO_ANSWER_SENTENCE }));
  const evidence = `${plural(runs.length, 'run')} with no answer, beside ${plural(distinctSessions(judged).length, 'session')}`;
  const verdict = buildZeroLimitVerdict('every run gets an answer', 'input', places, evidence);
  return [judged.length > 0 ? verdict : { ...verdict, status: 'no_data' }];
}
