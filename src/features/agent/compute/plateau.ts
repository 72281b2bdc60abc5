import { formatLocalDate } from '../../../analysis/window.ts';
import { argMax, shareOf } from '../../../base/numbers.ts';
import type { AgentSettings } from '../../../config/agent-schema.ts';
import type { Episode } from './episodes.ts';

export type CategorisedSession = Pick<Episode, 'category' | 'time'>;

export interface CategoryBalance {
  /** The category whose share is over the threshold, if any. */
  category: string | null;
  threshold: number;
  /** The number of recent sessions that the shares are based on. */
  sessions: number;
  shares: { category: string; sessions: number; share: number | null; last_worked: string | null }[];
  /** Categories with less than half of an equal share, least recently worked on first. */
  neglected: string[];
}

/** Finds the categories that dominate or are neglected in recent sessions. `history` must be sorted oldest first. */
export function computeCategoryBalance(
  history: CategorisedSession[],
  categories: string[],
  { plateau_share, plateau_sessions }: Pick<AgentSettings, 'plateau_share' | 'plateau_sessions'>,
): CategoryBalance {
  const recent = history.filter(({ category }) => category !== null).slice(-plateau_sessions);
  const shares = categories.map((category) => {
    const sessions = recent.filter((each) => each.category === category).length;
    const last = history.findLast((each) => each.category === category);
    return {
      category,
      sessions,
      share: shareOf(sessions, recent.length),
      last_worked: last ? formatLocalDate(last.time) : null,
    };
  });
  const top = argMax(shares, ({ sessions }) => sessions);
  // Divide by the configured count, not the actual one, so that a new user's first two sessions are not a plateau.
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
