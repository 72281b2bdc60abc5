import { EPSILON } from './sample-stats.ts';

const SAMPLED_PERMUTATIONS = 200;
const MIN_SWAPS_PER_MUTATION = 30;
/** The estimate is unbiased but noisy. This margin keeps the false alarm rate below `alpha`. */
const ALPHA_SAFETY_FACTOR = 0.8;
/** The rule of three: if the sample has no hits, the expected number is at most 3, with 95% confidence. */
const ZERO_COUNT_UPPER_BOUND = 3;

export type Statistic = (order: Float64Array) => number;

interface ScoredPermutation {
  order: Float64Array;
  score: number;
}

export function shuffle(order: Float64Array, random: () => number): Float64Array {
  for (let at = order.length - 1; at > 0; at--) swap(order, at, Math.floor(random() * (at + 1)));
  return order;
}

function swap(order: Float64Array, at: number, other: number): void {
  const value = order[at] as number;
  order[at] = order[other] as number;
  order[other] = value;
}

function swapsPerMutation(count: number): number {
  return Math.max(MIN_SWAPS_PER_MUTATION, count);
}

/** Roughly how many times `isRarePermutation` computes the statistic. */
export function rarityEstimateCost(count: number, alpha: number): number {
  return (SAMPLED_PERMUTATIONS / 2) * swapsPerMutation(count) * Math.log2(1 / alpha);
}

/** Returns a copy after random swaps. A swap is undone unless the statistic stays above `floor`. */
function mutateAboveFloor(
  start: ScoredPermutation,
  floor: number,
  statistic: Statistic,
  random: () => number,
): ScoredPermutation {
  const order = start.order.slice();
  let { score } = start;
  for (let swaps = swapsPerMutation(order.length); swaps > 0; swaps--) {
    const at = Math.floor(random() * order.length);
    const other = Math.floor(random() * order.length);
    if (order[at] === order[other]) continue;
    swap(order, at, other);
    const next = statistic(order);
    if (next > floor) score = next;
    else swap(order, at, other);
  }
  return { order, score };
}

/**
 * Estimates whether at most a fraction `alpha` of all permutations reach `observed`, by adaptive multilevel splitting.
 * Each round replaces the lower-scoring half of the sample with mutations of the higher-scoring half. That halves the
 * fraction of permutations that the sample represents, so the time grows only with log(1 / `alpha`).
 */
export function isRarePermutation(
  values: number[],
  statistic: Statistic,
  observed: number,
  alpha: number,
  random: () => number,
): boolean {
  let sample = Array.from({ length: SAMPLED_PERMUTATIONS }, (): ScoredPermutation => {
    const order = shuffle(Float64Array.from(values), random);
    return { order, score: statistic(order) };
  });
  const level = ALPHA_SAFETY_FACTOR * alpha;
  for (let share = 1; share > level; ) {
    sample.sort((a, b) => a.score - b.score);
    const floor = (sample[SAMPLED_PERMUTATIONS / 2 - 1] as ScoredPermutation).score + EPSILON;
    const kept = sample.filter(({ score }) => (floor < observed ? score > floor : score >= observed));
    if (floor >= observed || kept.length === 0)
      return (share * Math.max(ZERO_COUNT_UPPER_BOUND, kept.length)) / SAMPLED_PERMUTATIONS <= level;
    share *= kept.length / SAMPLED_PERMUTATIONS;
    const copies = Array.from({ length: SAMPLED_PERMUTATIONS - kept.length }, () =>
      mutateAboveFloor(kept[Math.floor(random() * kept.length)] as ScoredPermutation, floor, statistic, random),
    );
    sample = [...kept, ...copies];
  }
  return true;
}
