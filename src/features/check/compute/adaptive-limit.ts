import { distinctSessions, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { comparableMeasure, measuredValues, measureSessions, SPEND_MEASURE } from '../../../analysis/measures.ts';
import { filterByVersion, newestVersion } from '../../../analysis/scoring-versions.ts';
import type { Selection } from '../../../analysis/selection.ts';
import { groupTasksBySession } from '../../../analysis/session-work.ts';
import { UNIT_SCALES } from '../../../analysis/units.ts';
import { plural } from '../../../base/excerpt.ts';
import { groupBy } from '../../../base/group.ts';
import { countOf, knownValues } from '../../../base/numbers.ts';
import type { Guard } from '../../../config/check-schema.ts';
import { judgedSessionsText, tasksOfLastSessions } from './evidence.ts';
import { judgeAgainstHistory } from './expected-range.ts';
import type { GuardMetric, LazyReports } from './guard-metric.ts';
import type { VerdictResult } from './verdict.ts';

const DEFAULT_HISTORY_SESSIONS = 50;
const MIN_HISTORY_SESSIONS = 10;
const FALSE_ALARM_RATE = 0.01;

/** Derives the limit from the sessions before the judged ones, however good or bad those were. */
export function judgeAdaptiveGuard(
  guard: Guard,
  metric: GuardMetric,
  better: 1 | -1,
  latest: TaskInSession[],
  { history }: Selection,
  reports: LazyReports,
): VerdictResult {
  const version = newestVersion(latest);
  const judged = filterByVersion(latest, version);
  const judgedSessions = new Set(distinctSessions(judged));
  const start = judged[0]?.time ?? Number.POSITIVE_INFINITY;
  const earlier = tasksOfLastSessions(
    filterByVersion(history, version).filter(({ session, time }) => !judgedSessions.has(session) && time <= start),
    guard.history ?? DEFAULT_HISTORY_SESSIONS,
  );
  const measure = metric.measure && comparableMeasure(metric.measure, groupTasksBySession([...earlier, ...judged]));
  const valuesIn = (entries: TaskInSession[]): number[] => {
    if (measure) return measuredValues(measureSessions(groupTasksBySession(entries), measure));
    const readings = [...groupBy(entries, ({ session }) => session).values()].map((each) => metric.read(each, reports));
    return knownValues(readings.map(({ value, isLowerBound }) => (isLowerBound ? null : value))).map(
      UNIT_SCALES[metric.unit].to,
    );
  };
  const earlierValues = valuesIn(earlier);
  if (earlierValues.length < MIN_HISTORY_SESSIONS) {
    const evidence = `${judgedSessionsText(judged)}; a limit takes ${MIN_HISTORY_SESSIONS} earlier sessions of this scoring version that record it, and there are ${earlierValues.length}`;
    return {
      status: 'no_data',
      actual: null,
      limit: null,
      bound: better === 1 ? 'min' : 'max',
      unit: metric.unit,
      evidence,
      places: [],
    };
  }
  const expectation = { unit: metric.unit, better, measure, alpha: FALSE_ALARM_RATE, tolerance: guard.tolerance };
  const result = judgeAgainstHistory(judged, valuesIn(judged), earlierValues, expectation, 'before that');
  // Leaving out the tasks with no price would let a costly new model pass.
  const unpriced = measure?.id === SPEND_MEASURE.id ? countOf(judged, ({ task }) => measure.amount(task) === null) : 0;
  return result.status === 'passed' && unpriced > 0
    ? { ...result, status: 'no_data', evidence: `${result.evidence}; no full price for ${plural(unpriced, 'task')}` }
    : result;
}
