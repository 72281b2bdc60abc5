import { findOutdatedScorers, outdatedScorerNote } from '../../analysis/other-scorers.ts';
import type { ReportScope } from '../../analysis/selection.ts';
import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import {
  type ReportCompleteness,
  type ReportOptions,
  type ReportSelection,
  reportCompleteness,
} from '../../query/report.ts';
import { withSessionNotes } from '../../store/session-note-tables.ts';
import { CATEGORIES } from '../../tasks/category.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import {
  buildEpisodes,
  countEpisodeSources,
  type Episode,
  type EpisodeSourceCounts,
  rewardSourceNote,
  type SessionAnnotations,
} from './compute/episodes.ts';
import { REWARD_SOURCES, type RewardSource } from './compute/reward.ts';

export interface RewardOptions extends ReportOptions {
  reward?: RewardSource;
}

export interface RewardReportBase extends ReportScope, EpisodeSourceCounts, ReportCompleteness {}

export interface EpisodeData {
  episodes: Episode[];
  annotations: SessionAnnotations;
  report: RewardReportBase;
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
  if (!REWARD_SOURCES.includes(reward))
    throw new UserError(`--reward must be one of ${REWARD_SOURCES.join(', ')}, not "${reward}"`);
  const annotations = loadSessionAnnotations(workspace);
  const episodes = buildEpisodes(selection.current, selection.sessions, annotations, reward);
  const basis = countEpisodeSources(episodes);
  const { none } = basis.categorised_by;
  const notes = [
    rewardSourceNote(basis, reward),
    ...(none > 0 ? [`Left out ${plural(none, 'session')} with no tag, whose log shows no category.`] : []),
    ...findOutdatedScorers([], selection).map(outdatedScorerNote),
  ];
  return { episodes, annotations, report: { ...selection.scope, ...basis, ...reportCompleteness(selection, notes) } };
}
