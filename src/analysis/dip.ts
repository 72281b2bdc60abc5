import { sampleStandardDeviation } from 'simple-statistics';
import { round } from '../base/numbers.ts';
import { type MeasuredSession, measuredValues } from './measures.ts';
import { UNIT_SCALES } from './units.ts';
import { formatLocalDate, type Window } from './window.ts';
import { clusterSessions, sessionsOf, weightedMean } from './work-days.ts';

const MIN_SESSIONS_IN_DIP = 3;
const MIN_OTHER_SESSIONS = 8;
const MIN_DEPTH = 2 * UNIT_SCALES.score.smallestEffect;
/**
 * The z-scores at which a run of days is worth mentioning. They take sessions as independent, as a dip claims only that
 * those sessions were unusual. A dip that is over matters less, and there are many more such runs to choose from.
 */
const MIN_Z_SCORES = { latest: 2.5, over: 3.5 };

/** A run of days with unusually low fitness. */
export interface Dip {
  from: string;
  until: string;
  /** The number of days with work. */
  days: number;
  sessions: number;
  fitness: number;
  /** The mean of the other sessions in the series. */
  usual_fitness: number;
  /** False if the dip includes the latest day of work. */
  is_over: boolean;
}

/** Finds the most unusual run of low days that ends in the window. */
export function findDip(series: MeasuredSession[], window: Window): Dip | null {
  if (series.length < MIN_SESSIONS_IN_DIP + MIN_OTHER_SESSIONS) return null;
  const days = clusterSessions(series);
  const deviation = sampleStandardDeviation(measuredValues(series));
  const totals = days.reduce(
    (sums, { value, weight }) => ({ amount: sums.amount + value * weight, weight: sums.weight + weight }),
    { amount: 0, weight: 0 },
  );
  let best = { margin: 0, first: 0, last: -1 };
  for (const [last, { sessions, value }] of days.entries()) {
    if ((sessions()[0]?.time ?? 0) < window.start || value >= totals.amount / totals.weight) continue;
    const threshold = last === days.length - 1 ? MIN_Z_SCORES.latest : MIN_Z_SCORES.over;
    let [count, amount, weight] = [0, 0, 0];
    for (let first = last, day = days[first]; day; day = days[--first]) {
      count += day.sessions().length;
      amount += day.value * day.weight;
      weight += day.weight;
      const others = series.length - count;
      if (others < Math.max(count, MIN_OTHER_SESSIONS)) break;
      const depth = (totals.amount - amount) / (totals.weight - weight) - amount / weight;
      const margin = depth / (deviation * Math.sqrt(1 / count + 1 / others)) - threshold;
      if (count >= MIN_SESSIONS_IN_DIP && depth >= MIN_DEPTH && margin > best.margin) best = { margin, first, last };
    }
  }
  const { first, last } = best;
  if (last < 0) return null;
  const inDip = days.slice(first, last + 1);
  const sessions = sessionsOf(inDip);
  return {
    from: formatLocalDate(sessions[0]?.time ?? 0),
    until: formatLocalDate(sessions.at(-1)?.time ?? 0),
    days: inDip.length,
    sessions: sessions.length,
    fitness: round(weightedMean(inDip)),
    usual_fitness: round(weightedMean(days.toSpliced(first, inDip.length))),
    is_over: last < days.length - 1,
  };
}
