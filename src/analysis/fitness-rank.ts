import { median } from 'simple-statistics';
import { knownValues, round } from '../base/numbers.ts';

const MIN_SESSIONS_TO_RANK = 5;
const USUAL_MARGIN = 0.02;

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

/** Describes a score by its place among the user's other sessions. Null if there are too few of them. */
export function describeRank(fitness: number, { sessions, median, lower }: FitnessRank): string | null {
  if (median === null || lower === null) return null;
  // Where scores are tied or close together, a rank would exaggerate a tiny difference.
  if (Math.abs(fitness - median) < USUAL_MARGIN) return 'about usual for you';
  const shareBelow = lower / sessions;
  if (shareBelow < 0.1) return 'among your worst';
  if (shareBelow < 1 / 3) return 'below your usual';
  return shareBelow < 0.85 ? 'about usual for you' : 'among your best';
}
