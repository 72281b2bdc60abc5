import { digest } from '../../base/digest.ts';
import { UserError } from '../../base/errors.ts';
import { withSelection } from '../../query/report.ts';
import { type CategoryChoice, chooseCategory } from './compute/sampler.ts';
import { knownCategories, loadEpisodes, type RewardOptions, type RewardReportBase } from './episodes.ts';

export interface NextOptions extends RewardOptions {
  /** By default derived from the sessions and the date, so that asking again gives the same answer. */
  seed?: number;
  /** The categories to choose from; all by default. */
  among?: string[];
  decay?: boolean;
  plateau?: boolean;
}

export interface NextCategoryResult extends CategoryChoice, RewardReportBase {}

/** Picks the category to work on next. Stores nothing: the pick only counts once the resulting session is scored. */
export function nextCategory(options: NextOptions = {}): Promise<NextCategoryResult> {
  return withSelection(options, 'all history', async (selection, workspace) => {
    const { episodes, annotations, report } = loadEpisodes(selection, options, workspace);
    const known = knownCategories(workspace, annotations, episodes);
    const among = [...new Set(options.among ?? known)];
    const unknown = among.find((name) => !known.includes(name));
    if (unknown !== undefined || among.length === 0)
      throw new UserError(`--among: no category "${unknown ?? ''}"; there are ${known.join(', ')}`);
    const settings = {
      ...workspace.settings,
      ...(options.decay === false && { half_life_days: null }),
      ...(options.plateau === false && { plateau_share: 1 }),
    };
    const state = digest(report.window.until, episodes.length, episodes.at(-1)?.session.session_key ?? null);
    const seed = options.seed ?? Number.parseInt(state.slice(0, 8), 16);
    return { ...chooseCategory(episodes, among, settings, selection.window.end - 1, seed), ...report };
  });
}
