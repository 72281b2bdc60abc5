import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { gatedFitness } from '../../../analysis/gate.ts';
import { FITNESS } from '../../../analysis/measures.ts';
import { valueText } from '../../../analysis/value-text.ts';
import { groupBy } from '../../../base/group.ts';
import { round } from '../../../base/numbers.ts';
import { coverageText, offendingTasks } from './evidence.ts';
import type { GuardMetric, LazyReports, MetricReading } from './guard-metric.ts';
import {
  type Bound,
  type EvidenceLocation,
  limitStatus,
  type Status,
  type VerdictResult,
  worstStatus,
} from './verdict.ts';

function statusOfReading({ value, isLowerBound, hidden = 0 }: MetricReading, bound: Bound, limit: number): Status {
  const status = limitStatus(value, bound, limit);
  if (value !== null && limitStatus(value + hidden, bound, limit) !== status) return 'no_data';
  return isLowerBound && status === (bound === 'max' ? 'passed' : 'failed') ? 'no_data' : status;
}

export function judgeAllSessions(
  metric: GuardMetric,
  entries: TaskInSession[],
  bound: Bound,
  limit: number,
  reports: LazyReports,
): VerdictResult {
  const reading: MetricReading = entries.length === 0 ? { value: null } : metric.read(entries, reports);
  const status = statusOfReading(reading, bound, limit);
  const places = (): EvidenceLocation[] => reading.places ?? offendingTasks(metric.measure, entries, limit);
  return {
    status,
    actual: round(reading.value, 6),
    limit,
    bound,
    unit: metric.unit,
    evidence: [coverageText(entries), reading.remark].filter(Boolean).join('; '),
    places: status === 'failed' ? places() : status === 'no_data' ? (reading.gaps ?? []) : [],
  };
}

/** Reports the worst session's value as `actual`. */
export function judgeEachSession(
  metric: GuardMetric,
  entries: TaskInSession[],
  bound: Bound,
  limit: number,
  reports: LazyReports,
): VerdictResult {
  const badness = (actual: number | null): number =>
    actual === null ? -Number.MAX_VALUE : bound === 'max' ? actual : -actual;
  const isFitnessFloor = metric.measure === FITNESS && bound === 'min';
  const sessionMetric: GuardMetric = isFitnessFloor
    ? { ...metric, read: (sessionEntries) => ({ value: gatedFitness(sessionEntries.map(({ task }) => task)) }) }
    : metric;
  const results = [...groupBy(entries, ({ session }) => session)]
    .map(([session, sessionEntries]) => ({
      session,
      line: sessionEntries[0]?.task.line ?? null,
      ...judgeAllSessions(sessionMetric, sessionEntries, bound, limit, reports),
    }))
    .sort((a, b) => badness(b.actual) - badness(a.actual));
  const [failed, unknown] = [
    results.filter(({ status }) => status === 'failed'),
    results.filter(({ status }) => status === 'no_data'),
  ];
  const counts = [
    failed.length > 0 && `${failed.length} past the limit`,
    unknown.length > 0 && `${unknown.length} without data`,
  ];
  return {
    status: worstStatus(results.map(({ status }) => status)) ?? 'no_data',
    actual: results[0]?.actual ?? null,
    limit,
    bound,
    unit: metric.unit,
    evidence: [entries.length > 0 ? `the worst session ${coverageText(entries)}` : coverageText(entries), ...counts]
      .filter(Boolean)
      .join('; '),
    places: [...failed, ...unknown].map(({ session, line, actual, places: [first] }) => ({
      session_id: session.session_id,
      source: first?.source ?? session.source,
      line: first ? first.line : line,
      message: first?.message ?? (actual === null ? 'no data' : `${metric.id} ${valueText(actual, metric.unit)}`),
    })),
  };
}
