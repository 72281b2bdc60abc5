import type { Unit } from '../../../analysis/units.ts';
import { valueText } from '../../../analysis/value-text.ts';
import type { SeverityLevel } from '../../../config/check-schema.ts';
import { EPSILON } from '../../../statistics/sample-stats.ts';

export type VerdictStatus = 'passed' | 'failed' | 'no_data';
export type LimitDirection = 'min' | 'max';

/** A location in a log for the user to look at. `message` never quotes the transcript. */
export interface EvidenceLocation {
  session_id: string;
  source: string;
  line: number | null;
  message: string;
}

export interface Verdict {
  /** The user's name for the check, or else its rule. */
  name: string;
  rule: string;
  level: SeverityLevel;
  status: VerdictStatus;
  /** For an assertion, the number of sessions that break it. */
  actual: number | null;
  /** Null if there is too little history to derive a limit. */
  limit: number | null;
  bound: LimitDirection;
  unit: Unit;
  source: 'static' | 'adaptive' | 'policy' | 'baseline' | 'assertion' | 'results' | 'input';
  /** What was judged, and where the limit comes from. */
  evidence: string;
  places: EvidenceLocation[];
}

/** The part of a verdict that comes from the sessions. */
export type VerdictResult = Omit<Verdict, 'name' | 'rule' | 'level' | 'source'>;

/** Compares a value with its limit. Allows for floating-point error, so that a value equal to the limit passes. */
export function judgeAgainstLimit(actual: number | null, bound: LimitDirection, limit: number | null): VerdictStatus {
  if (actual === null || limit === null) return 'no_data';
  return (bound === 'min' ? limit - actual : actual - limit) > EPSILON ? 'failed' : 'passed';
}

export function limitDirectionText(bound: LimitDirection): string {
  return bound === 'min' ? 'at least' : 'at most';
}

/** Formats the actual value and the limit with enough digits to tell them apart. */
export function formatActualAndLimit({
  actual,
  limit,
  unit,
}: Pick<Verdict, 'actual' | 'limit' | 'unit'>): [actual: string, limit: string] {
  const short: [string, string] = [valueText(actual, unit), valueText(limit, unit)];
  if (actual === null || limit === null || actual === limit || short[0] !== short[1]) return short;
  const digits = [3, 4, 5].find((count) => actual.toFixed(count) !== limit.toFixed(count)) ?? 6;
  return [String(Number(actual.toFixed(digits))), String(Number(limit.toFixed(digits)))];
}

/** `failed` outranks `no_data`, because it is the more definite result. Null if nothing was judged. */
export function worstStatus(statuses: string[]): VerdictStatus | null {
  return (['failed', 'no_data', 'passed'] as const).find((status) => statuses.includes(status)) ?? null;
}

/** The worst status of the checks at level `error`. Those at level `warn` never affect it. */
export function overallStatus(verdicts: Verdict[]): VerdictStatus {
  const deciding = verdicts.filter(({ level }) => level === 'error').map(({ status }) => status);
  return worstStatus(deciding) ?? 'passed';
}
