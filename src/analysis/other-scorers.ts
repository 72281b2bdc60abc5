import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import type { Scorer } from '../metrics/schema.ts';
import { differenceFrom } from '../metrics/scorer.ts';
import type { TaskInSession } from './distinct-tasks.ts';
import { localDate } from './window.ts';

/** Sessions that could not be scored again, so that their figures are still those of an earlier scorer. */
export interface OtherScorer {
  difference: string;
  sessions: number;
  tasks: number;
  /** The days of its first and last task. */
  from: string;
  until: string;
}

/** `entries` are oldest first. */
export function otherScorersIn(entries: TaskInSession[], current: Scorer): OtherScorer[] {
  return [...groupBy(entries, ({ session }) => differenceFrom(session.scorer, current))].flatMap(
    ([difference, group]) => {
      if (difference === null) return [];
      const [from = '', until = ''] = [0, -1].map((at) => localDate(group.at(at)?.time ?? 0));
      return [
        { difference, sessions: new Set(group.map(({ session }) => session)).size, tasks: group.length, from, until },
      ];
    },
  );
}

export function otherScorerNote({ difference, sessions, until }: OtherScorer): string {
  return `Figures up to ${until} include ${plural(sessions, 'session')} scored with ${difference}. A change after that day may be the scorer's and not the agent's.`;
}
