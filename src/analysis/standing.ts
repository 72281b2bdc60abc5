import { median } from 'simple-statistics';
import { known, round } from '../base/numbers.ts';

const FEWEST_TO_COMPARE = 5;

/** Where a score falls among the user's other sessions. Praise is rare, so this says more than the score alone. */
export interface Standing {
  sessions: number;
  /** Null with too few sessions to compare with. */
  median: number | null;
  /** How many of them scored lower. */
  lower: number | null;
}

export function standingOf(fitness: number, others: (number | null)[]): Standing {
  const scores = known(others);
  if (scores.length < FEWEST_TO_COMPARE) return { sessions: scores.length, median: null, lower: null };
  return {
    sessions: scores.length,
    median: round(median(scores)),
    lower: scores.filter((score) => score < fitness).length,
  };
}
