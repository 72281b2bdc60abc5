import { median } from 'simple-statistics';
import { knownValues, round } from '../base/numbers.ts';

const MIN_SESSIONS_TO_RANK = 5;

/**
 * Where a score ranks among the user's other sessions. Praise is rare, so the rank is more informative than the raw
 * score.
 */
export interface FitnessRank {
  sessions: number;
  /** Null if there are too few sessions to compare with. */
  median: number | null;
  /** How many of them scored lower. */
  lower: number | null;
}

export function rankFitness(fitness: number, others: (number | null)[]): FitnessRank {
  const scores = knownValues(others);
  if (scores.length < MIN_SESSIONS_TO_RANK) return { sessions: scores.length, median: null, lower: null };
  return {
    sessions: scores.length,
    median: round(median(scores)),
    lower: scores.filter((score) => score < fitness).length,
  };
}
