import { stripText, type TextFields } from '../../base/strip-text.ts';
import { withSelection, withTextEnabled } from '../../query/report.ts';
import { withFailureTables } from '../../store/failure-corpus.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Episode } from './compute/episodes.ts';
import { computeLessonEffects, type LessonEffect } from './compute/lesson-effects.ts';
import { loadEpisodes, type RewardOptions, type RewardReportBase } from './episodes.ts';

export interface LessonEffects extends RewardReportBase {
  lessons: LessonEffect[];
}

export const LESSON_TEXT_FIELDS: TextFields<LessonEffect> = { name: '' };

/** Each lesson's effect on the reward. Omits rules that apply to none of the sessions, as other projects' rules do. */
export function loadLessonEffects(episodes: Episode[], { store, projects }: Workspace): LessonEffect[] {
  const decisions = withFailureTables(store.folder, 'read', (tables) => tables.decisions.all());
  return computeLessonEffects(
    episodes,
    decisions.map((each) => projects.withCurrentFixProjects(each)),
  ).filter((each) => each.with.found + each.without.found > 0);
}

/** Compares the reward with and without each adopted rule, skill and lesson file. */
export function lessonEffects(options: RewardOptions = {}): Promise<LessonEffects> {
  // Removing the text would also remove the list of files that each session loaded.
  return withSelection(withTextEnabled(options), 'all history', async (selection, workspace) => {
    const { episodes, report } = loadEpisodes(selection, options, workspace);
    return { lessons: stripText(loadLessonEffects(episodes, workspace), LESSON_TEXT_FIELDS, options), ...report };
  });
}
