import { clamp } from '../../src/base/numbers.ts';
import { seededRandom } from '../../src/base/random.ts';
import { DAY_MS } from '../../src/base/time.ts';
import { AGENT_DEFAULTS } from '../../src/config/agent-schema.ts';
import type { Episode } from '../../src/features/agent/compute/episodes.ts';
import { chooseCategory, type RewardedSession } from '../../src/features/agent/compute/sampler.ts';
import { estimateSelfCorrectionEffects } from '../../src/features/agent/compute/watchdog.ts';
import { assignVentTopics } from '../../src/features/failures/compute/vent-topics.ts';
import type { WordRarityLookup } from '../../src/lessons/terms.ts';

export const CATEGORIES = ['a', 'b', 'best', 'c', 'd'];
export const NO_DECAY_OR_PLATEAU = { ...AGENT_DEFAULTS, half_life_days: null, plateau_share: 1 };

const START = Date.parse('2026-01-01T00:00:00Z');

/** Draws a reward from a category's mean and a uniform random number between 0 and 1. */
export type Noise = (mean: number, uniform: number) => number;
export const NEAR_MEAN: Noise = (mean, uniform) => clamp(mean + 0.4 * (uniform - 0.5));
export const ALL_OR_NOTHING: Noise = (mean, uniform) => Number(uniform < mean);

interface SamplerRun {
  seed: number;
  rounds: number;
  settings: Parameters<typeof chooseCategory>[2];
  noise?: Noise;
  sessionsPerDay?: number;
  others?: number;
}

/** Simulates an agent that always follows `obs agent next`. The category `best` has a mean reward of 0.8. */
export function simulatePicks({
  seed,
  rounds,
  settings,
  noise = NEAR_MEAN,
  sessionsPerDay = 4,
  others = 0.65,
}: SamplerRun): string[] {
  const random = seededRandom(seed);
  const history: RewardedSession[] = [];
  for (let round = 0; round < rounds; round++) {
    const time = START + (round * DAY_MS) / sessionsPerDay;
    const { category } = chooseCategory(history, CATEGORIES, settings, time, seed * rounds + round);
    history.push({ category, time, reward: noise(category === 'best' ? 0.8 : others, random()) });
  }
  return history.map(({ category }) => category as string);
}

export function shareOfBest(picks: string[]): number {
  return picks.slice(99, 200).filter((pick) => pick === 'best').length / 101;
}

/** The longest run of rounds in which some category was never picked. */
export function longestWait(picks: string[]): number {
  const waits = CATEGORIES.flatMap((category) =>
    picks
      .map((pick) => (pick === category ? '|' : '.'))
      .join('')
      .split('|'),
  );
  return Math.max(...waits.map((wait) => wait.length));
}

/** Whether the watchdog flags `n` sessions sampled from the pool, when self-correction adds `delta` to the reward. */
export function isFlagged(pool: Episode[], n: number, delta: number, random: () => number, share = 0.5): boolean {
  const episodes = Array.from({ length: n }, (): Episode => {
    const drawn = pool[Math.floor(random() * pool.length)];
    const corrects = random() < share;
    const self_corrections = corrects ? [{ after_line: null, asked: false }] : [];
    const tasks = drawn.tasks.map((task) => ({ ...task, work: task.work && { ...task.work, self_corrections } }));
    return { ...drawn, tasks, model: 'one', reward: drawn.reward + (corrects ? delta : 0) };
  });
  return estimateSelfCorrectionEffects(episodes).some(({ flagged }) => flagged);
}

/** Counts the pairs of vents that were grouped together, that should be, and both, for precision and recall. */
export function countVentPairs(ventGroups: string[][], rarity: WordRarityLookup) {
  const vents = ventGroups.flatMap((texts, problem) =>
    texts.map((text) => ({ source: 'vent' as const, text, topic: null, problem })),
  );
  assignVentTopics(vents, rarity);
  const keyOf = ({ topic }: { topic: { key: string } | null }) => topic?.key;
  const pairs = vents.flatMap((a, at) =>
    vents.slice(0, at).map((b) => ({ grouped: keyOf(a) === keyOf(b), related: a.problem === b.problem })),
  );
  const count = (test: (pair: (typeof pairs)[number]) => boolean) => pairs.filter(test).length;
  return {
    correct: count(({ grouped, related }) => grouped && related),
    grouped: count(({ grouped }) => grouped),
    related: count(({ related }) => related),
  };
}
