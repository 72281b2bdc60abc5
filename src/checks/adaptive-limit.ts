import { sessionsOf, type TaskInSession } from '../analysis/distinct-tasks.ts';
import { comparableForm, observationsOf, valuesOf } from '../analysis/measures.ts';
import { newestVersion, ofVersion } from '../analysis/scoring-versions.ts';
import type { Selection } from '../analysis/selection.ts';
import { bySession } from '../analysis/session-work.ts';
import { FEWEST_SESSIONS } from '../analysis/trend.ts';
import { SCALES } from '../analysis/units.ts';
import { groupBy } from '../base/group.ts';
import { known } from '../base/numbers.ts';
import type { Guard } from '../config/check-schema.ts';
import { extentText, lastSessions } from './evidence.ts';
import type { Gauge, Reports } from './gauge.ts';
import { againstUsual } from './usual-range.ts';
import type { Judged } from './verdict.ts';

const HISTORY_SESSIONS = 50;
const FALSE_ALARMS = 0.01;

/** The limit is what the sessions before the judged ones lead one to expect, at whatever level they ran. */
export function judgeAdaptive(
  guard: Guard,
  gauge: Gauge,
  better: 1 | -1,
  latest: TaskInSession[],
  { history }: Selection,
  reports: Reports,
): Judged {
  const version = newestVersion(latest);
  const judged = ofVersion(latest, version);
  const own = new Set(sessionsOf(judged));
  const start = judged[0]?.time ?? Number.POSITIVE_INFINITY;
  const earlier = lastSessions(
    ofVersion(history, version).filter(({ session, time }) => !own.has(session) && time <= start),
    guard.history ?? HISTORY_SESSIONS,
  );
  const measure = gauge.measure && comparableForm(gauge.measure, bySession([...earlier, ...judged]));
  const valuesIn = (entries: TaskInSession[]): number[] => {
    if (measure) return valuesOf(observationsOf(bySession(entries), measure));
    const readings = [...groupBy(entries, ({ session }) => session).values()].map((each) => gauge.read(each, reports));
    return known(readings.map(({ value, isLowerBound }) => (isLowerBound ? null : value))).map(SCALES[gauge.unit].to);
  };
  const usual = valuesIn(earlier);
  if (usual.length < FEWEST_SESSIONS) {
    const evidence = `${extentText(judged)}; a limit takes ${FEWEST_SESSIONS} earlier sessions of this scoring version that record it, and there are ${usual.length}`;
    return {
      status: 'no_data',
      actual: null,
      limit: null,
      bound: better === 1 ? 'min' : 'max',
      unit: gauge.unit,
      evidence,
      places: [],
    };
  }
  const expectation = { unit: gauge.unit, better, measure, alpha: FALSE_ALARMS, tolerance: guard.tolerance };
  return againstUsual(judged, valuesIn(judged), usual, expectation, 'before that');
}
