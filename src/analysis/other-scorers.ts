import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { isUpToDate, scorerDifference } from '../metrics/scorer.ts';
import { sessionsOf } from './distinct-tasks.ts';
import type { Selection } from './selection.ts';
import { localDate } from './window.ts';

/** Sessions that could not be rescored, so their figures still come from an earlier scorer. */
export interface OtherScorer {
  difference: string;
  sessions: number;
  tasks: number;
  /** The days of the first and last tasks. */
  from: string;
  until: string;
}

/** Covers the window, extended back to the earliest of `days`. */
export function otherScorersSince(days: (string | null)[], { scope, history, scorerOf }: Selection): OtherScorer[] {
  if (scope.total_tasks === 0) return [];
  const [firstDay = ''] = [scope.window.from, ...days.filter((day) => day !== null)].sort();
  const entries = history.filter(
    ({ session, time }) => !isUpToDate(session.scorer, scorerOf(session)) && localDate(time) >= firstDay,
  );
  return [...groupBy(entries, ({ session }) => scorerDifference(session.scorer, scorerOf(session)))].flatMap(
    ([difference, group]) => {
      if (difference === null) return [];
      const [from = '', until = ''] = [0, -1].map((at) => localDate(group.at(at)?.time ?? 0));
      return [{ difference, sessions: sessionsOf(group).length, tasks: group.length, from, until }];
    },
  );
}

export function otherScorerNote({ difference, sessions, until }: OtherScorer): string {
  const consequence = difference.startsWith('scoring version')
    ? 'Trends and comparisons never mix the two.'
    : "A change after that day may be the scorer's and not the agent's.";
  return `Figures up to ${until} include ${plural(sessions, 'session')} scored with ${difference}. ${consequence}`;
}
