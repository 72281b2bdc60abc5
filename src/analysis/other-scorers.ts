import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { describeScorerDifference, isUpToDate } from '../metrics/scorer.ts';
import { distinctSessions } from './distinct-tasks.ts';
import type { Selection } from './selection.ts';
import { formatLocalDate } from './window.ts';

/** Sessions that could not be rescored, so their figures still come from an earlier scorer. */
export interface OutdatedScorerUsage {
  difference: string;
  sessions: number;
  tasks: number;
  /** The days of the first and last tasks. */
  from: string;
  until: string;
}

/** Groups the sessions with outdated scores by scorer, over the window extended back to the earliest of `days`. */
export function findOutdatedScorers(
  days: (string | null)[],
  { scope, history, scorerOf }: Selection,
): OutdatedScorerUsage[] {
  if (scope.total_tasks === 0) return [];
  const [firstDay = ''] = [scope.window.from, ...days.filter((day) => day !== null)].sort();
  const entries = history.filter(
    ({ session, time }) => !isUpToDate(session.scorer, scorerOf(session)) && formatLocalDate(time) >= firstDay,
  );
  return [...groupBy(entries, ({ session }) => describeScorerDifference(session.scorer, scorerOf(session)))].flatMap(
    ([difference, group]) => {
      if (difference === null) return [];
      const [from = '', until = ''] = [0, -1].map((at) => formatLocalDate(group.at(at)?.time ?? 0));
      return [{ difference, sessions: distinctSessions(group).length, tasks: group.length, from, until }];
    },
  );
}

export function outdatedScorerNote({ difference, sessions, until }: OutdatedScorerUsage): string {
  const consequence = difference.startsWith('scoring version')
    ? 'Trends and comparisons never mix the two.'
    : "A change after that day may be the scorer's and not the agent's.";
  return `Figures up to ${until} include ${plural(sessions, 'session')} scored with ${difference}. ${consequence}`;
}
