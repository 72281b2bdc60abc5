import { resolveLogPath } from '../../../analysis/waste.ts';
import { type Judgement, MISSING_LOG_REASON } from '../../../assertions/assertion.ts';
import { plural } from '../../../base/excerpt.ts';
import type { SeverityLevel } from '../../../config/check-schema.ts';
import type { SessionMetrics, SessionSummary } from '../../../metrics/schema.ts';
import { type Verdict, worstStatus } from './verdict.ts';

/** `null` means that the session has too little data to decide, which never counts as a pass. */
export type Verification = boolean | null | { passed: boolean | null; message?: string; line?: number };

/** An assertion written in code. */
export interface CustomAssertion {
  name: string;
  level?: SeverityLevel;
  verify(session: SessionMetrics): Verification | Promise<Verification>;
}

export async function runCustomAssertion(assertion: CustomAssertion, session: SessionMetrics): Promise<Judgement> {
  try {
    const answer = await assertion.verify(session);
    const { passed, message, line } =
      typeof answer === 'object' && answer !== null ? answer : { passed: answer, message: undefined, line: undefined };
    const status = passed === true ? 'passed' : passed === false ? 'failed' : 'no_data';
    return { status, reason: message ?? `verify returned ${passed}`, line };
  } catch (error) {
    return { status: 'failed', reason: `verify threw: ${error instanceof Error ? error.message : error}` };
  }
}

/** True for an attended session that only lacks a sub-agent's log. That is common, so it must not block the window. */
function isExcusedMissingLog([session, { reason }]: [SessionSummary, Judgement]): boolean {
  return (
    reason === MISSING_LOG_REASON && !session.damaged_lines && session.task_metrics.some(({ attended }) => attended)
  );
}

/** Passes if the assertion applied to at least one session, and held in every session that it applied to. */
export function buildAssertionVerdict(
  { name, rule, level }: Pick<Verdict, 'name' | 'rule' | 'level'>,
  results: [SessionSummary, Judgement][],
): Verdict {
  const withStatus = (status: Judgement['status']): typeof results =>
    results.filter(([, result]) => result.status === status);
  const [passed, failed, unknown, notApplicable] = [
    withStatus('passed'),
    withStatus('failed'),
    withStatus('no_data'),
    withStatus('not_applicable'),
  ];
  const excused = unknown.filter(isExcusedMissingLog);
  const blocking = unknown.filter((each) => !isExcusedMissingLog(each));
  const counts = Object.entries({
    'held in': passed,
    'broken in': failed,
    'no data in': blocking,
    "a person answered and a sub-agent's log is missing in": excused,
    'nothing was edited in': notApplicable,
  })
    .filter(([, some]) => some.length > 0)
    .map(([words, some]) => `${words} ${some.length}`);
  return {
    name,
    rule,
    level,
    source: 'assertion',
    status:
      worstStatus(results.filter((each) => !isExcusedMissingLog(each)).map(([, { status }]) => status)) ?? 'no_data',
    actual: passed.length + failed.length === 0 ? null : failed.length,
    limit: 0,
    bound: 'max',
    unit: 'count',
    evidence:
      results.length === 0
        ? 'no session to judge'
        : `over the last ${plural(results.length, 'session')}: ${counts.join(', ')}`,
    places: [failed, blocking, excused]
      .flatMap((some) => some.toReversed())
      .map(([{ session_id, source }, { log, line = null, reason }]) => ({
        session_id,
        source: resolveLogPath(source, log),
        line,
        message: reason,
      })),
  };
}
