import { withSelection, withTextEnabled } from '../../query/report.ts';
import { withCorpus } from '../../store/failure-corpus.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Episode } from './compute/episodes.ts';
import { type LessonEffect, lessonEffectsOf } from './compute/lesson-effects.ts';
import { loadEpisodes, type RewardOptions, type RewardReport } from './episodes.ts';

export interface LessonEffects extends RewardReport {
  lessons: LessonEffect[];
}

/** A rule that reaches none of the sessions is another project's. */
export function loadLessonEffects(
  episodes: Episode[],
  { text = true }: RewardOptions,
  { store }: Workspace,
): LessonEffect[] {
  const decisions = withCorpus(store.folder, 'read', (tables) => tables.decisions.all());
  return lessonEffectsOf(episodes, decisions)
    .filter((each) => each.with.found + each.without.found > 0)
    .map((each) => (text ? each : { ...each, name: '' }));
}

/** The reward with each adopted rule, skill and lesson file, against that without it. */
export function lessonEffects(options: RewardOptions = {}): Promise<LessonEffects> {
  // Sessions without their text would no longer say what they loaded.
  return withSelection(withTextEnabled(options), 'all history', async (selection, workspace) => {
    const { episodes, report } = loadEpisodes(selection, options, workspace);
    return { lessons: loadLessonEffects(episodes, options, workspace), ...report };
  });
}
