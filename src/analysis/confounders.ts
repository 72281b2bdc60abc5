import { groupBy, mostCommon } from '../base/group.ts';
import { argMax, round, total } from '../base/numbers.ts';
import type { Scorer } from '../metrics/schema.ts';
import { describeScorerDifference } from '../metrics/scorer.ts';
import { hasInputTokens } from '../metrics/summary.ts';
import { undercountsOutput } from './measures.ts';
import { GROUP_NAME_GETTERS, type Grouping, type SessionTasks } from './session-work.ts';
import { formatLocalDate } from './window.ts';

/**
 * A shift is reported if one group gains or loses this share of the sessions, or if all groups together gain twice as
 * much.
 */
const MIN_NOTABLE_SHARE = 0.3;
const MAX_COMMITS_NAMED = 3;

/** A commit that changed a rules file. */
export interface RulesRevision {
  file: string;
  commit: string;
  time: number;
}

/** The inputs that the analysis needs besides the metrics. */
export interface DriftContext {
  scorer: Scorer;
  scorerOf(session: SessionTasks['session']): Scorer;
  /** The revisions of the rules files in the session's repository, oldest first. */
  revisionsFor(session: SessionTasks['session']): RulesRevision[];
}

/** A difference between two sets of sessions that may explain a difference in their figures. */
export interface Confounder {
  what: Grouping | 'rules_file' | 'scorer' | 'logging';
  /** `from` is the group whose share of sessions fell most, and `to` the one whose share rose most. For a rules file, `to` is its path. */
  from: string | null;
  to: string;
  /** The share of sessions that `to` has on each side; null for a rules file. */
  shares: [before: number, after: number] | null;
  /** The day on which `to` first appears. For a rules file, the day of the last commit. */
  date: string;
  description: string;
}

type GroupNamer = (work: SessionTasks) => string;

export function createGroupNamer(grouping: Grouping): GroupNamer {
  return ({ session, tasks }) =>
    mostCommon(tasks.map((task) => GROUP_NAME_GETTERS[grouping]({ session, task }))) ?? 'unknown';
}

function describeLogDetail(work: SessionTasks): string {
  if (!hasInputTokens(work.session)) return 'no token counts';
  if (work.session.time_source === 'file') return 'no times';
  return undercountsOutput(work) ? 'undercounted output' : 'full counts';
}

export function findMixChange(
  what: Confounder['what'],
  nameOf: GroupNamer,
  before: SessionTasks[],
  after: SessionTasks[],
  minShare: number = MIN_NOTABLE_SHARE,
): Confounder[] {
  const [earlier, later] = [groupBy(before, nameOf), groupBy(after, nameOf)];
  const shareBefore = (name: string): number => (earlier.get(name)?.length ?? 0) / before.length;
  const shareAfter = (name: string): number => (later.get(name)?.length ?? 0) / after.length;
  const names = [...new Set([...earlier.keys(), ...later.keys()])];
  const gain = (name: string): number => shareAfter(name) - shareBefore(name);
  const [to, from] = [argMax(names, gain), argMax(names, (name) => -gain(name))];
  const moved = total(names.map((name) => Math.max(0, gain(name))));
  if (Math.max(gain(to), -gain(from), moved / 2) < minShare) return [];
  const describeShares = (name: string): string =>
    `${name} (${Math.round(100 * shareBefore(name))}% to ${Math.round(100 * shareAfter(name))}% of sessions)`;
  const title = what === 'version' ? 'agent version' : what;
  return [
    {
      what,
      from,
      to,
      shares: [round(shareBefore(to)), round(shareAfter(to))],
      date: formatLocalDate((earlier.get(to) ?? later.get(to))?.[0]?.time ?? 0),
      description:
        gain(to) === 1 && gain(from) === -1
          ? `${title} from ${from} to ${to}`
          : `${title} from ${describeShares(from)} to ${describeShares(to)}`,
    },
  ];
}

/** Finds changes in the mix of models, agents, versions, scorers and logging. Neither side may be empty. */
export function findSetupChanges(before: SessionTasks[], after: SessionTasks[], context: DriftContext): Confounder[] {
  const agent = findMixChange('agent', createGroupNamer('agent'), before, after);
  const scorerOf: GroupNamer = ({ session }) =>
    describeScorerDifference(session.scorer, context.scorerOf(session)) ?? 'the current one';
  return [
    ...findMixChange('model', createGroupNamer('model'), before, after),
    // A change of agent always changes the version too, so report only the agent.
    ...(agent.length > 0 ? agent : findMixChange('version', createGroupNamer('version'), before, after)),
    ...findMixChange('scorer', scorerOf, before, after),
    ...findMixChange('logging', describeLogDetail, before, after),
  ];
}

/** The rules files that changed while this work went on, in projects that have a notable share of it. */
export function findRulesFileChanges(work: SessionTasks[], { revisionsFor }: DriftContext): Confounder[] {
  const projects = [...groupBy(work, createGroupNamer('project'))];
  return projects.flatMap(([project, projectWork]) => {
    const [first, last] = [projectWork[0], projectWork.at(-1)];
    if (!first || !last || projectWork.length < MIN_NOTABLE_SHARE * work.length) return [];
    const revisions = revisionsFor(last.session).filter(({ time }) => time > first.time && time <= last.time);
    return [...groupBy(revisions, ({ file }) => file)].map(([file, edits]): Confounder => {
      const named = edits.slice(-MAX_COMMITS_NAMED).map(({ commit, time }) => `${commit} on ${formatLocalDate(time)}`);
      const earlier = edits.length > named.length ? `, and ${edits.length - named.length} before` : '';
      return {
        what: 'rules_file',
        from: null,
        to: file,
        shares: null,
        date: formatLocalDate(edits.at(-1)?.time ?? 0),
        description: `${file}${projects.length > 1 ? ` of ${project}` : ''} (commit ${named.join(', ')}${earlier})`,
      };
    });
  });
}
