import { groupBy } from '../../../base/group.ts';
import { round, roundSignificant, total } from '../../../base/numbers.ts';
import { stratifiedDifference } from '../../../statistics/stratified.ts';
import type { Episode } from './episodes.ts';

/** The difference in reward between comparable sessions with and without some feature. */
export interface RewardEffect {
  /** `sessions` counts those that had a match on the other side and were compared. `found` includes unmatched ones. */
  with: ComparedGroup;
  without: ComparedGroup;
  delta: number | null;
  /** The 95% confidence interval. */
  interval: [number, number] | null;
  p_value: number | null;
}

interface ComparedGroup {
  found: number;
  sessions: number;
  reward: number | null;
}

/** Smaller projects are pooled. Otherwise runs in temporary folders would never have a match. */
const MIN_SESSIONS_PER_PROJECT = 5;

/**
 * Compares sessions that have the same category, agent, project, reward source and `extraKey`. `has` returns null to
 * leave a session out.
 */
export function estimateRewardEffect(
  episodes: Episode[],
  has: (episode: Episode) => boolean | null,
  extraKey: (episode: Episode) => unknown = () => null,
): RewardEffect {
  const assigned = episodes.flatMap((episode) => {
    const side = episode.category === null ? null : has(episode);
    return side === null ? [] : { episode, side };
  });
  const projects = groupBy(assigned, ({ episode }) => episode.session.project);
  const strata = groupBy(assigned, ({ episode }) => {
    const { project, agent } = episode.session;
    const isLarge = (projects.get(project)?.length ?? 0) >= MIN_SESSIONS_PER_PROJECT;
    return [episode.category, agent, isLarge ? project : null, episode.graded?.judge, extraKey(episode)].join('\0');
  });
  const matched = [...strata.values()]
    .map((members) => {
      const rewardsOf = (side: boolean): number[] =>
        members.flatMap((each) => (each.side === side ? each.episode.reward : []));
      return { having: rewardsOf(true), lacking: rewardsOf(false) };
    })
    .filter(({ having, lacking }) => having.length > 0 && lacking.length > 0);
  const result = matched.length > 0 ? stratifiedDifference(matched) : null;
  const sideOf = (name: 'having' | 'lacking'): ComparedGroup => ({
    found: assigned.filter(({ side }) => side === (name === 'having')).length,
    sessions: total(matched.map((stratum) => stratum[name].length)),
    reward: round(result?.[name] ?? null),
  });
  const { test = null } = result ?? {};
  return {
    with: sideOf('having'),
    without: sideOf('lacking'),
    delta: result && round(result.having - result.lacking),
    interval: test && [round(test.interval[0]), round(test.interval[1])],
    p_value: test && roundSignificant(test.pValue),
  };
}

export function smallerGroupSize(effect: RewardEffect): number {
  return Math.min(effect.with.sessions, effect.without.sessions);
}
