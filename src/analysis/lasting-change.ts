import { mean } from 'simple-statistics';
import { dependsOnShortRun, hasReturnedToEarlierLevel, MIN_LASTING_VALUES, winsorise } from '../statistics/duration.ts';
import { type ChangeShape, fitSlideOrStep, isSignificantSlideOrStep } from '../statistics/shift.ts';
import type { MeasuredSession, MeasureInfo } from './measures.ts';
import { UNIT_SCALES } from './units.ts';
import { type SessionCluster, sessionsOf, toUnweightedValues, weightedMean } from './work-days.ts';

export const MIN_TREND_DAYS: number = 2 * MIN_LASTING_VALUES;
const ALPHA_SHARE_OF_LATER_HALF = 0.1;

/** A change in a series, with the sessions on each side of it. A slide is split in the middle. */
export interface SeriesChange {
  direction: 1 | -1;
  shape: ChangeShape;
  before: MeasuredSession[];
  after: MeasuredSession[];
}

/** Finds the strongest change, if it is too large for chance, has lasted and is still there. */
function findStrongestChange(days: SessionCluster[], measure: MeasureInfo, alpha: number): SeriesChange | null {
  if (days.length < MIN_TREND_DAYS) return null;
  // A day's tasks are related, so a busy day is more precise than a quiet one, but not in proportion.
  const values = winsorise(toUnweightedValues(days.map(({ value, weight }) => ({ value, weight: Math.sqrt(weight) }))));
  const shift = fitSlideOrStep(values);
  if (!shift) return null;
  const { direction, shape } = shift;
  const at = shift.at ?? Math.floor(days.length / 2);
  const [earlier, later] = [values.slice(0, at), values.slice(at)];
  const [before, after] = [days.slice(0, at), days.slice(at)];
  // The two halves of a slide differ by half of its size.
  const smallest = UNIT_SCALES[measure.unit].smallestEffect / (shape === 'slide' ? 2 : 1);
  const sizes = [mean(later) - mean(earlier), weightedMean(after) - weightedMean(before)];
  if (sizes.some((size) => direction * size < smallest) || dependsOnShortRun(earlier, later)) return null;
  if (hasReturnedToEarlierLevel(earlier, later)) return null;
  if (!isSignificantSlideOrStep(values, shift, alpha)) return null;
  return { direction, shape, before: sessionsOf(before), after: sessionsOf(after) };
}

/**
 * An earlier change can hide a later fall, so this also looks for one in the later half of the days, then in the later
 * half of those, and so on. `alpha` is about the rate of false alarms.
 */
export function findLastingChange(days: SessionCluster[], measure: MeasureInfo, alpha: number): SeriesChange | null {
  const strongest = findStrongestChange(days, measure, alpha);
  if (strongest && strongest.direction !== measure.better) return strongest;
  for (let count = Math.ceil(days.length / 2); count >= MIN_TREND_DAYS; count = Math.ceil(count / 2)) {
    const later = findStrongestChange(days.slice(-count), measure, ALPHA_SHARE_OF_LATER_HALF * alpha);
    if (later && later.direction !== measure.better) return later;
  }
  return strongest;
}
