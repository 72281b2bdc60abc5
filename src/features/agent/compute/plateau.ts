import { localDate } from '../../../analysis/window.ts';
import { argMax, shareOf } from '../../../base/numbers.ts';
import type { AgentSettings } from '../../../config/agent-schema.ts';
import type { Episode } from './episodes.ts';

export type CategorisedSession = Pick<Episode, 'category' | 'time'>;

export interface Plateau {
  /** The category that has passed the threshold, if one has. */
  category: string | null;
  threshold: number;
  /** How many recent sessions there are to go by. */
  sessions: number;
  shares: { category: string; sessions: number; share: number | null; last_worked: string | null }[];
  /** Those with under half of an even share, the longest untouched first. */
  neglected: string[];
}

/** `history` comes oldest first. */
export function plateauOf(
  history: CategorisedSession[],
  categories: string[],
  { plateau_share, plateau_sessions }: Pick<AgentSettings, 'plateau_share' | 'plateau_sessions'>,
): Plateau {
  const recent = history.filter(({ category }) => category !== null).slice(-plateau_sessions);
  const shares = categories.map((category) => {
    const sessions = recent.filter((each) => each.category === category).length;
    const last = history.findLast((each) => each.category === category);
    return {
      category,
      sessions,
      share: shareOf(sessions, recent.length),
      last_worked: last ? localDate(last.time) : null,
    };
  });
  const top = argMax(shares, ({ sessions }) => sessions);
  // Out of the full count, so that the first two sessions of a new user are no plateau.
  const isOverThreshold = categories.length > 1 && top.sessions / plateau_sessions > plateau_share;
  return {
    category: isOverThreshold ? top.category : null,
    threshold: plateau_share,
    sessions: recent.length,
    shares,
    neglected: shares
      .filter(({ sessions }) => 2 * sessions * categories.length < recent.length)
      .sort((a, b) => (a.last_worked ?? '').localeCompare(b.last_worked ?? ''))
      .map(({ category }) => category),
  };
}
