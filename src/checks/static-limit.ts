import type { TaskInSession } from '../analysis/distinct-tasks.ts';
import { gatedFitness } from '../analysis/gate.ts';
import { FITNESS } from '../analysis/measures.ts';
import { valueText } from '../analysis/value-text.ts';
import { groupBy } from '../base/group.ts';
import { round } from '../base/numbers.ts';
import { extentText, lowTasks } from './evidence.ts';
import type { Gauge, Reading, Reports } from './gauge.ts';
import { type Bound, type Judged, type Place, type Status, statusOf, worstStatus } from './verdict.ts';

function statusOfReading({ value, isLowerBound, hidden = 0 }: Reading, bound: Bound, limit: number): Status {
  const status = statusOf(value, bound, limit);
  if (value !== null && statusOf(value + hidden, bound, limit) !== status) return 'no_data';
  return isLowerBound && status === (bound === 'max' ? 'passed' : 'failed') ? 'no_data' : status;
}

export function judgeWhole(
  gauge: Gauge,
  entries: TaskInSession[],
  bound: Bound,
  limit: number,
  reports: Reports,
): Judged {
  const reading: Reading = entries.length === 0 ? { value: null } : gauge.read(entries, reports);
  const status = statusOfReading(reading, bound, limit);
  const places = (): Place[] => reading.places ?? lowTasks(gauge.measure, entries, limit);
  return {
    status,
    actual: round(reading.value, 6),
    limit,
    bound,
    unit: gauge.unit,
    evidence: [extentText(entries), reading.remark].filter(Boolean).join('; '),
    places: status === 'failed' ? places() : status === 'no_data' ? (reading.gaps ?? []) : [],
  };
}

/** The actual value is that of the worst session. */
export function judgeEach(
  gauge: Gauge,
  entries: TaskInSession[],
  bound: Bound,
  limit: number,
  reports: Reports,
): Judged {
  const badness = (actual: number | null): number =>
    actual === null ? -Number.MAX_VALUE : bound === 'max' ? actual : -actual;
  const isFitnessFloor = gauge.measure === FITNESS && bound === 'min';
  const ofSession: Gauge = isFitnessFloor
    ? { ...gauge, read: (own) => ({ value: gatedFitness(own.map(({ task }) => task)) }) }
    : gauge;
  const results = [...groupBy(entries, ({ session }) => session)]
    .map(([session, own]) => ({
      session,
      line: own[0]?.task.line ?? null,
      ...judgeWhole(ofSession, own, bound, limit, reports),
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
    unit: gauge.unit,
    evidence: [entries.length > 0 ? `the worst session ${extentText(entries)}` : extentText(entries), ...counts]
      .filter(Boolean)
      .join('; '),
    places: [...failed, ...unknown].map(({ session, line, actual, places: [first] }) => ({
      session_id: session.session_id,
      source: first?.source ?? session.source,
      line: first ? first.line : line,
      message: first?.message ?? (actual === null ? 'no data' : `${gauge.id} ${valueText(actual, gauge.unit)}`),
    })),
  };
}
