import { addDays, daysBetween } from '../../../analysis/window.ts';
import { digest } from '../../../base/digest.ts';
import { argMax, meanOfKnown, round, total } from '../../../base/numbers.ts';
import { seededRandom } from '../../../base/random.ts';
import type { AgentSettings } from '../../../config/agent-schema.ts';
import { betaQuantile } from '../../../statistics/distributions.ts';
import type { Episode } from './episodes.ts';
import { type CategoryBalance, computeCategoryBalance } from './plateau.ts';

export type RewardedSession = Pick<Episode, 'category' | 'time' | 'reward'>;
type SamplerSettings = Pick<AgentSettings, 'half_life_days' | 'plateau_share' | 'plateau_sessions'>;

export interface CategoryPosterior {
  category: string;
  sessions: number;
  /** The plain mean, without decay. */
  mean_reward: number | null;
  alpha: number;
  beta: number;
  mean: number;
  /** The central 95% interval. */
  interval: [number, number];
  draw: number;
}

export interface CategoryChoice {
  category: string;
  seed: number;
  half_life_days: number | null;
  posteriors: CategoryPosterior[];
  plateau: CategoryBalance;
}

/** Age is counted in whole days, so that two runs on the same day give the same figures. */
function decayWeight(time: number, today: number, halfLife: number | null): number {
  return halfLife === null ? 1 : 0.5 ** (daysBetween(addDays(time, 0), today) / halfLife);
}

/** Each category has its own random stream, so adding a category does not change the other draws. */
function seededUniformDraw(category: string, seed: number): number {
  return seededRandom(Number.parseInt(digest(seed, category).slice(0, 8), 16))();
}

/** Thompson sampling. No state is stored: the posteriors are computed from `history`, which is sorted oldest first. */
export function chooseCategory(
  history: RewardedSession[],
  categories: string[],
  settings: SamplerSettings,
  now: number,
  seed: number,
): CategoryChoice {
  const today = addDays(now, 0);
  const posteriors = categories.map((category): CategoryPosterior => {
    const own = history.filter((each) => each.category === category);
    const weighted = own.map(({ time, reward }) => ({
      reward,
      weight: decayWeight(time, today, settings.half_life_days),
    }));
    const alpha = 1 + total(weighted.map(({ weight, reward }) => weight * reward));
    const beta = 1 + total(weighted.map(({ weight, reward }) => weight * (1 - reward)));
    const quantile = (probability: number): number => round(betaQuantile(probability, alpha, beta), 6);
    return {
      category,
      sessions: own.length,
      mean_reward: round(meanOfKnown(own.map(({ reward }) => reward))),
      alpha: round(alpha, 6),
      beta: round(beta, 6),
      mean: round(alpha / (alpha + beta), 6),
      interval: [quantile(0.025), quantile(0.975)],
      draw: quantile(seededUniformDraw(category, seed)),
    };
  });
  const plateau = computeCategoryBalance(history, categories, settings);
  const eligible = posteriors.filter(({ category }) => category !== plateau.category);
  const { category } = argMax(eligible, ({ draw }) => draw);
  return { category, seed, half_life_days: settings.half_life_days, posteriors, plateau };
}
