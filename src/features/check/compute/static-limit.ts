import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { gatedFitness } from '../../../analysis/gate.ts';
import { FITNESS_MEASURE } from '../../../analysis/measures.ts';
import { valueText } from '../../../analysis/value-text.ts';
import { groupBy } from '../../../base/group.ts';
import { round } from '../../../base/numbers.ts';
import { judgedSessionsText, locateOffendingTasks } from './evidence.ts';
import type { GuardMetric, LazyReports, MetricReading } from './guard-metric.ts';
import {
  type EvidenceLocation,
  judgeAgainstLimit,
  type LimitDirection,
  type VerdictResult,
  type VerdictStatus,
  worstStatus,
} from './verdict.ts';

function judgeMetricReading(
  { value, isLowerBound, hidden = 0 }: MetricReading,
  bound: LimitDirection,
  limit: number,
): VerdictStatus {
  const status = judgeAgainstLimit(value, bound, limit);
  if (value !== null && judgeAgainstLimit(value + hidden, bound, limit) !== status) return 'no_data';
  return isLowerBound && status === (bound === 'max' ? 'passed' : 'failed') ? 'no_data' : status;
}

export function judgeSessionsTogether(
  metric: GuardMetric,
  entries: TaskInSession[],
  bound: LimitDirection,
  limit: number,
  reports: LazyReports,
): VerdictResult {
  const reading: MetricReading = entries.length === 0 ? { value: null } : metric.read(entries, reports);
  const status = judgeMetricReading(reading, bound, limit);
  const places = (): EvidenceLocation[] => reading.places ?? locateOffendingTasks(metric.measure, entries, limit);
  return {
    status,
    actual: round(reading.value, 6),
    limit,
    bound,
    unit: metric.unit,
    evidence: [judgedSessionsText(entries), reading.remark].filter(Boolean).join('; '),
    places: status === 'failed' ? places() : status === 'no_data' ? (reading.gaps ?? []) : [],
  };
}

/** Judges each session against the limit, and reports the worst session's value as `actual`. */
export function judgeEachSession(
  metric: GuardMetric,
  entries: TaskInSession[],
  bound: LimitDirection,
  limit: number,
  reports: LazyReports,
): VerdictResult {
  const badness = (actual: number | null): number =>
    actual === null ? -Number.MAX_VALUE : bound === 'max' ? actual : -actual;
  const isFitnessFloor = metric.measure === FITNESS_MEASURE && bound === 'min';
  const sessionMetric: GuardMetric = isFitnessFloor
    ? { ...metric, read: (sessionEntries) => ({ value: gatedFitness(sessionEntries.map(({ task }) => task)) }) }
    : metric;
  const results = [...groupBy(entries, ({ session }) => session)]
    .map(([session, sessionEntries]) => ({
      session,
      line: sessionEntries[0]?.task.line ?? null,
      ...judgeSessionsTogether(sessionMetric, sessionEntries, bound, limit, reports),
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
    evidence: [
      entries.length > 0 ? `the worst session ${judgedSessionsText(entries)}` : judgedSessionsText(entries),
      ...counts,
    ]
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
