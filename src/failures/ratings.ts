import { addDays, localDate } from '../analysis/window.ts';
import { meanOfKnown, round } from '../base/numbers.ts';
import { type Entry, newEntry, type Rating } from '../lessons/records.ts';

const HIGHEST_LOW_RATING = 4;
const HIGHEST_GRAVE_RATING = 2;

export interface RatingAverage {
  from: string;
  count: number;
  average: number | null;
}

export type RatingAverages = Record<'day' | 'week' | 'month', RatingAverage>;

export function averageRating(ratings: Rating[], start: number, end: number): RatingAverage {
  const values = ratings.filter(({ at }) => Date.parse(at) >= start && Date.parse(at) < end).map(({ value }) => value);
  return { from: localDate(start), count: values.length, average: round(meanOfKnown(values), 2) };
}

/** The last day, 7 days and 30 days up to `end`. */
export function recentRatings(ratings: Rating[], end: number): RatingAverages {
  const last = (days: number): RatingAverage => averageRating(ratings, addDays(end, -days), end);
  return { day: last(1), week: last(7), month: last(30) };
}

export function lowRatingEntry({ value, note, ...rest }: Rating): Entry | null {
  if (value > HIGHEST_LOW_RATING) return null;
  return newEntry({
    ...rest,
    source: 'rating',
    severity: value <= HIGHEST_GRAVE_RATING ? 'high' : 'medium',
    text: `Rated ${value} of 10${note === null ? '' : `: ${note}`}`,
  });
}
