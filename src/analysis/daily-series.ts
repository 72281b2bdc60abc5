import { sumOf } from '../base/numbers.ts';
import { type Measure, type MeasuredSession, measureSessions } from './measures.ts';
import type { SessionTasks } from './session-work.ts';
import { type SessionCluster, weightedMean } from './work-days.ts';

/** A measure over sessions, by day. */
export interface DailySeries {
  days: (SessionCluster & { values: number[] })[];
  /** One for each session, oldest first. */
  values: number[];
  /** Null if no session records the measure, like `start` and `end`. */
  mean: number | null;
  /** When the first and the last session began. */
  start: number | null;
  end: number | null;
}

/**
 * Measures each day's sessions, and keeps only the numbers. A report fits many trends to years of sessions, and only a
 * trend with a change needs the sessions themselves. `days` must be oldest first.
 */
export function measureByDay(days: SessionTasks[][], measure: Measure): DailySeries {
  const series: DailySeries = { days: [], values: [], mean: null, start: null, end: null };
  let [amount, weight] = [0, 0];
  for (const ofDay of days) {
    const sessions = (): MeasuredSession[] => measureSessions(ofDay, measure);
    const measured = sessions();
    if (measured.length === 0) continue;
    for (const each of measured) {
      series.values.push(each.value);
      series.start ??= each.time;
      series.end = each.time;
      amount += each.value * each.weight;
      weight += each.weight;
    }
    series.days.push({
      sessions,
      values: series.values.slice(-measured.length),
      value: weightedMean(measured),
      weight: sumOf(measured, (each) => each.weight),
    });
  }
  return { ...series, mean: weight > 0 ? amount / weight : null };
}
