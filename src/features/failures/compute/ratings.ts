import type { PeriodUnit } from '../../../analysis/groupings.ts';
import { periodStartDate } from '../../../analysis/periods.ts';
import { addDays, formatLocalDate, isInWindow, type Window } from '../../../analysis/window.ts';
import { groupBy } from '../../../base/group.ts';
import { meanOfKnown, round } from '../../../base/numbers.ts';
import { createFailureEntry, type FailureEntry, type Rating } from '../../../lessons/records.ts';

const MAX_LOW_RATING = 4;
const MAX_SEVERE_RATING = 2;

export interface RatingAverage {
  from: string;
  count: number;
  average: number | null;
}

export type RatingAverages = Record<'day' | 'week' | 'month', RatingAverage>;

function computeRatingAverage(ratings: Rating[], from: string): RatingAverage {
  return { from, count: ratings.length, average: round(meanOfKnown(ratings.map(({ value }) => value)), 2) };
}

function ratingsInWindow(ratings: Rating[], window: Window): Rating[] {
  return ratings.filter(({ at }) => isInWindow(Date.parse(at), window));
}

export function ratingAverageInWindow(ratings: Rating[], window: Window): RatingAverage {
  return computeRatingAverage(ratingsInWindow(ratings, window), formatLocalDate(window.start));
}

/** Averages over the last 1, 7 and 30 days before `end`. */
export function recentRatingAverages(ratings: Rating[], end: number): RatingAverages {
  const last = (days: number): RatingAverage =>
    ratingAverageInWindow(ratings, { days, start: addDays(end, -days), end });
  return { day: last(1), week: last(7), month: last(30) };
}

/** The average rating in each period of the window. Periods without a rating are omitted. */
export function averageRatingsByPeriod(ratings: Rating[], unit: PeriodUnit, window: Window): RatingAverage[] {
  const periods = groupBy(ratingsInWindow(ratings, window), ({ at }) => periodStartDate(Date.parse(at), unit, window));
  return [...periods].map(([from, own]) => computeRatingAverage(own, from));
}

export function createEntryIfLowRating({ value, note, ...rest }: Rating): FailureEntry | null {
  if (value > MAX_LOW_RATING) return null;
  return createFailureEntry({
    ...rest,
    source: 'rating',
    severity: value <= MAX_SEVERE_RATING ? 'high' : 'medium',
    text: `Rated ${value} of 10${note === null ? '' : `: ${note}`}`,
  });
}
