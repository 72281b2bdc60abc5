import { UNIT_SCALES } from '../../../analysis/units.ts';
import { groupBy } from '../../../base/group.ts';
import { total } from '../../../base/numbers.ts';
import { isPushback } from '../../../signals/signal.ts';
import { estimateRewardEffect, type RewardEffect, smallerGroupSize } from './effect.ts';
import type { Episode } from './episodes.ts';

export const MIN_SESSIONS_PER_GROUP = 20;
const { smallestEffect } = UNIT_SCALES.score;
/** Sessions are matched by the number of files changed. Step counts are not used, since revising raises them. */
const FILES_CHANGED_BAND_LIMITS = [2, 8];

export interface SelfCorrectionEffect extends RewardEffect {
  agent: string;
  model: string | null;
  status: 'hurts' | 'helps' | 'unclear' | 'too_early';
  /** True if this agent and model should try verifying before revising. */
  flagged: boolean;
}

function countFilesChanged({ tasks }: Episode): number {
  return total(tasks.map(({ work }) => work.files_changed));
}

/** True if it revised unprompted. Null if it changed no files, revised only when asked, or the log lacks results. */
function didSelfCorrect(episode: Episode): boolean | null {
  const { session, tasks } = episode;
  if (countFilesChanged(episode) === 0) return null;
  const signals = session.task_metrics.flatMap((task) => task.user_signals);
  const pushback = new Set<number | null>(signals.filter(({ signal }) => isPushback(signal)).map(({ line }) => line));
  const corrections = tasks.flatMap(({ work }) => work.self_corrections);
  if (corrections.some(({ asked, after_line }) => !asked && !pushback.has(after_line))) return true;
  return corrections.length > 0 || session.totals.unrecorded_statuses ? null : false;
}

function classifyEffect(effect: RewardEffect): SelfCorrectionEffect['status'] {
  const { delta, interval } = effect;
  if (delta === null || interval === null || smallerGroupSize(effect) < MIN_SESSIONS_PER_GROUP) return 'too_early';
  if (delta < -smallestEffect && interval[1] < 0) return 'hurts';
  return delta > smallestEffect && interval[0] > 0 ? 'helps' : 'unclear';
}

/** One result for each agent and model that changed files. Flagged pairs come first, then those with the most data. */
export function estimateSelfCorrectionEffects(episodes: Episode[]): SelfCorrectionEffect[] {
  const pairs = groupBy(episodes, ({ session, model }) => `${session.agent}\0${model}`);
  return [...pairs.values()]
    .map((own): SelfCorrectionEffect => {
      const { session, model } = own[0] as Episode;
      const effect = estimateRewardEffect(own, didSelfCorrect, (each) =>
        FILES_CHANGED_BAND_LIMITS.findIndex((max) => countFilesChanged(each) <= max),
      );
      const status = classifyEffect(effect);
      return { agent: session.agent, model, status, flagged: status === 'hurts', ...effect };
    })
    .filter((pair) => pair.with.found + pair.without.found > 0)
    .sort((a, b) => Number(b.flagged) - Number(a.flagged) || smallerGroupSize(b) - smallerGroupSize(a));
}
