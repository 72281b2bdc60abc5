import { otherScorerNote, otherScorersSince } from '../../analysis/other-scorers.ts';
import type { Scope } from '../../analysis/selection.ts';
import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { type Completeness, completenessOf, type ReportOptions, type ReportSelection } from '../../query/report.ts';
import { withSessionNotes } from '../../store/session-note-tables.ts';
import { CATEGORIES } from '../../tasks/category.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import {
  type Episode,
  episodesOf,
  type RewardBasis,
  rewardBasisOf,
  rewardNote,
  type SessionAnnotations,
} from './compute/episodes.ts';
import { REWARDS, type Reward } from './compute/reward.ts';

export interface RewardOptions extends ReportOptions {
  reward?: Reward;
}

/** The fields shared by all reports on rewards. */
export interface RewardReport extends Scope, RewardBasis, Completeness {}

export interface EpisodeData {
  episodes: Episode[];
  annotations: SessionAnnotations;
  report: RewardReport;
}

export function loadSessionAnnotations({ store }: Workspace): SessionAnnotations {
  return withSessionNotes(store.folder, 'read', ({ tags, gradings }) => ({
    tags: tags.all(),
    gradings: gradings.all(),
  }));
}

/** The four built-in categories, plus those from the settings, the tags and the episodes. */
export function knownCategories(
  { settings }: Workspace,
  { tags }: SessionAnnotations,
  episodes: Episode[] = [],
): string[] {
  const current = new Map(tags.map(({ session_id, category }) => [session_id, category]));
  const used = [...current.values(), ...episodes.map(({ category }) => category)];
  return [...new Set([...CATEGORIES, ...settings.categories, ...used])].filter((name) => name !== null);
}

export function loadEpisodes(
  selection: ReportSelection,
  { reward = 'auto' }: RewardOptions,
  workspace: Workspace,
): EpisodeData {
  if (!REWARDS.includes(reward)) throw new UserError(`--reward must be one of ${REWARDS.join(', ')}, not "${reward}"`);
  const annotations = loadSessionAnnotations(workspace);
  const episodes = episodesOf(selection.current, selection.sessions, annotations, reward);
  const basis = rewardBasisOf(episodes);
  const { none } = basis.categorised_by;
  const notes = [
    rewardNote(basis, reward),
    ...(none > 0
      ? [`Left out ${plural(none, 'session')} whose log shows no category; "obs agent tag" gives one.`]
      : []),
    ...otherScorersSince([], selection).map(otherScorerNote),
  ];
  return { episodes, annotations, report: { ...selection.scope, ...basis, ...completenessOf(selection, notes) } };
}
