import { mean, median, sampleStandardDeviation } from 'simple-statistics';
import { seededRandom } from '../../src/base/random.ts';
import { AGENT_DEFAULTS } from '../../src/config/agent-schema.ts';
import { computeLessonEffects } from '../../src/features/agent/compute/lesson-effects.ts';
import { loadEpisodes } from '../../src/features/agent/episodes.ts';
import { createWordRarityLookup } from '../../src/features/failures/corpus.ts';
import { withSelection } from '../../src/query/report.ts';
import {
  ALL_OR_NOTHING,
  CATEGORIES,
  countVentPairs,
  isFlagged,
  longestWait,
  NEAR_MEAN,
  NO_DECAY_OR_PLATEAU,
  shareOfBest,
  simulatePicks,
} from '../support/agent-simulation.ts';
import { rateOf } from '../support/simulation.ts';
import { corpusFolder, historyFolder, scratchFolder } from './corpus.ts';
import { HELD_OUT_VENTS, TUNING_VENTS } from './synthetic-vents.ts';

// Evaluates the sampler in simulations, and the watchdog and lesson effects on sessions sampled from the history.

const RUNS = 2000;
const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
const seeds = (count: number) => Array.from({ length: count }, (_, at) => at + 1);

for (const [name, noise] of Object.entries({ 'within 0.2 of its mean': NEAR_MEAN, '0 or 1': ALL_OR_NOTHING })) {
  const shares = seeds(500).map((seed) =>
    shareOfBest(simulatePicks({ seed, rounds: 200, settings: NO_DECAY_OR_PLATEAU, noise })),
  );
  const error = sampleStandardDeviation(shares) / Math.sqrt(shares.length);
  console.log(`Reward ${name}: the best in ${percent(mean(shares))} ± ${percent(1.96 * error)} of rounds 100 to 200`);
}
for (const others of [0.65, 0.3])
  for (const sessionsPerDay of [1, 4, 24]) {
    const runs = seeds(10).map((seed) =>
      simulatePicks({ seed, rounds: 1000, settings: AGENT_DEFAULTS, sessionsPerDay, others }),
    );
    const least = Math.min(
      ...runs.flatMap((picks) =>
        CATEGORIES.map((category) => picks.slice(500).filter((pick) => pick === category).length),
      ),
    );
    const waits = runs.map(longestWait);
    console.log(
      `With decay and the plateau rule, others at ${others}, ${sessionsPerDay} a day: every category has at least ${percent(least / 500)} of rounds 501 to 1,000; longest wait ${median(waits)}, at worst ${Math.max(...waits)}`,
    );
  }

const home = scratchFolder();
const options = { paths: [historyFolder(corpusFolder())], env: { HOME: home, OBS_HOME: home }, cwd: home };
const { episodes, rarity } = await withSelection(options, 'all history', async (selection, workspace) => ({
  ...loadEpisodes(selection, {}, workspace),
  rarity: createWordRarityLookup(workspace),
}));
const pool = episodes.filter(({ tasks }) => tasks.some(({ work }) => work.files_changed));
const random = seededRandom(1);
console.log(
  `${pool.length} sessions changed a file; their reward has a deviation of ${sampleStandardDeviation(pool.map(({ reward }) => reward)).toFixed(3)}`,
);
for (const [delta, share] of [
  [0, 0.5],
  [0, 0.25],
  [-0.1, 0.5],
  [-0.1, 0.4],
  [-0.1, 0.25],
]) {
  const cells = [50, 100, 200, 500].map(
    (n) => `${n}: ${percent(rateOf(RUNS, () => isFlagged(pool, n, delta, random, share)))}`,
  );
  console.log(`Flagged at Δ = ${delta}, where ${percent(share)} self-correct\n  ${cells.join('   ')}`);
}

const falsePositiveRate = rateOf(RUNS / 2, () => {
  const withRandomSkills = episodes.map((episode) => {
    const loaded = seeds(20).flatMap((at) => (random() < 0.01 * at ? { kind: 'skill' as const, name: `${at}` } : []));
    return { ...episode, session: { ...episode.session, loaded } };
  });
  return computeLessonEffects(withRandomSkills, []).some(({ status }) => status === 'helps' || status === 'hurts');
});
console.log(`Any of 20 skills that are loaded at random is said to help or hurt: ${percent(falsePositiveRate)}`);

for (const [name, ventGroups] of Object.entries({ tuning: TUNING_VENTS, 'held-out': HELD_OUT_VENTS })) {
  const { correct, grouped, related } = countVentPairs(ventGroups, rarity);
  console.log(`Pairs of ${name} vents: ${correct} of the ${grouped} grouped are correct, out of ${related} related`);
}
