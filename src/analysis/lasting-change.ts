import { mean } from 'simple-statistics';
import { dependsOnShortRun, hasReturnedToEarlierLevel, MIN_LASTING_VALUES, winsorise } from '../statistics/duration.ts';
import { type ChangeShape, fitSlideOrStep, isSignificantSlideOrStep } from '../statistics/shift.ts';
import type { MeasuredSession, MeasureInfo } from './measures.ts';
import { UNIT_SCALES } from './units.ts';
import { type SessionCluster, toUnweightedValues, weightedMean } from './work-days.ts';

export const MIN_TREND_DAYS: number = 2 * MIN_LASTING_VALUES;

/** A change in a series, with the sessions on each side of it. A slide is split in the middle. */
export interface SeriesChange {
  direction: 1 | -1;
  shape: ChangeShape;
  before: MeasuredSession[];
  after: MeasuredSession[];
}

function sessionsOf(days: SessionCluster[]): MeasuredSession[] {
  return days.flatMap(({ sessions }) => sessions);
}

/**
 * Finds the strongest change that is too large for chance, has lasted and is still there. If things got better and
 * then worse again, it gives the later change. `alpha` is the allowed rate of false alarms.
 */
export function findLastingChange(days: SessionCluster[], measure: MeasureInfo, alpha: number): SeriesChange | null {
  if (days.length < MIN_TREND_DAYS) return null;
  // A day's tasks are related, so a busy day is more precise than a quiet one, but not in proportion.
  const values = winsorise(toUnweightedValues(days.map(({ value, weight }) => ({ value, weight: Math.sqrt(weight) }))));
  const shift = fitSlideOrStep(values);
  if (!shift) return null;
  const { direction, shape } = shift;
  const at = shift.at ?? Math.floor(days.length / 2);
  const [earlier, later] = [values.slice(0, at), values.slice(at)];
  const [before, after] = [sessionsOf(days.slice(0, at)), sessionsOf(days.slice(at))];
  // The two halves of a slide differ by half of its size.
  const smallest = UNIT_SCALES[measure.unit].smallestEffect / (shape === 'slide' ? 2 : 1);
  const sizes = [mean(later) - mean(earlier), weightedMean(after) - weightedMean(before)];
  if (sizes.some((size) => direction * size < smallest) || dependsOnShortRun(earlier, later)) return null;
  if (!isSignificantSlideOrStep(values, shift, alpha)) return null;

  const next = direction === measure.better ? findLastingChange(days.slice(at), measure, alpha) : null;
  if (next && next.direction !== direction) return next;
  return hasReturnedToEarlierLevel(earlier, later) ? null : { direction, shape, before, after };
}
