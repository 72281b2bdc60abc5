import { mean, sampleStandardDeviation } from 'simple-statistics';
import { beatsShuffling, blockMeans, blockSizeFor } from './shuffle.ts';
import { isConstant } from './spread.ts';

const FEWEST_A_SIDE = 5;
/**
 * The best of all steps scores higher than the one line does by luck alone. Taking this off its z-score leaves most of
 * the test's power to slides, which are the harder to find.
 */
const STEP_HANDICAP = 1.2;
/** Whatever the values, a shuffled line's z-score has tails no heavier than normal, so this one needs no shuffling. */
const BEYOND_DOUBT = 7;
/** An order whose chance is at most this share of the level would beat the shuffles all but always. */
const SURE_SHARE = 0.05;
const TILTS = [0.2, 0.3, 0.45, 0.7, 1, 1.5, 2.2, 3.3, 5];
/** Twice the log of the likelihood ratio from which a step is the plainly better account. */
const CLEARLY_A_STEP = 7;
/** And the same, below which a slide is. */
const CLEARLY_A_SLIDE = -1;

/** `either`: a step and a slide fit about equally well. */
export type Shape = 'slide' | 'step' | 'either';

export interface Shift {
  direction: 1 | -1;
  shape: Shape;
  /** The first value after the step; null for a slide. */
  at: number | null;
}

/** The z-scores of the line and of the best step, for values in standard units. */
interface Scores {
  slide: number;
  step: number;
  at: number;
}

function scorerFor(n: number, direction: number): (values: ArrayLike<number>) => Scores {
  const slideScale = direction / Math.sqrt((n * (n * n - 1)) / 12);
  const stepScales = Float64Array.from({ length: n }, (_, at) =>
    Math.min(at, n - at) < FEWEST_A_SIDE ? 0 : -direction / Math.sqrt((at * (n - at)) / n),
  );
  return (values) => {
    let sum = 0;
    let weighted = 0;
    let step = 0;
    let stepAt = 0;
    for (let at = 0; at < n; at++) {
      const score = sum * (stepScales[at] as number);
      if (score > step) {
        step = score;
        stepAt = at;
      }
      sum += values[at] as number;
      weighted += at * (values[at] as number);
    }
    return { slide: weighted * slideScale, step, at: stepAt };
  };
}

function standardised(values: number[]): number[] {
  const [centre, deviation] = [mean(values), sampleStandardDeviation(values)];
  return values.map((value) => (value - centre) / deviation);
}

function strengthOf({ slide, step }: Scores): number {
  return Math.max(slide, step - STEP_HANDICAP);
}

function shapeOf({ slide, step }: Scores, n: number): Shape {
  const unexplained = (score: number): number => Math.max(1e-12, 1 - Math.max(0, score) ** 2 / (n - 1));
  const forStep = n * Math.log(unexplained(slide) / unexplained(step));
  if (step === 0 || forStep < CLEARLY_A_SLIDE) return 'slide';
  return forStep < CLEARLY_A_STEP ? 'either' : 'step';
}

/** The slide or step that ten or more values come closest to showing, whether or not it is more than chance. */
export function likeliestShift(values: number[]): Shift | null {
  if (isConstant(values)) return null;
  const standard = standardised(values);
  const [rise, fall] = [scorerFor(values.length, 1)(standard), scorerFor(values.length, -1)(standard)];
  const scores = strengthOf(rise) > strengthOf(fall) ? rise : fall;
  const shape = shapeOf(scores, values.length);
  return { direction: scores === rise ? 1 : -1, shape, at: shape === 'slide' ? null : scores.at };
}

/**
 * No more than this share of all orders is as strong, by Chernoff's bound for the line and for the shorter side of each
 * step. Drawing values without replacement spreads a sum no wider than drawing with it (Hoeffding, 1963).
 */
function boundOnChance(standard: number[], strength: number): number {
  const n = standard.length;
  const logMoments = TILTS.map((tilt) =>
    [tilt, -tilt].map((signed) => Math.log(mean(standard.map((value) => Math.exp(signed * value))))),
  );
  let bound = Math.exp(-(strength ** 2) / 2);
  for (let size = FEWEST_A_SIDE; size <= n / 2; size++) {
    const sum = (strength + STEP_HANDICAP) * Math.sqrt((size * (n - size)) / n);
    for (const side of [0, 1])
      bound += Math.exp(Math.min(...TILTS.map((tilt, at) => size * (logMoments[at]?.[side] ?? 0) - tilt * sum)));
  }
  return bound;
}

/** One test for a slide and for a step at any place, wrong with probability `alpha` in each direction. */
export function isMoreThanChance(values: number[], { direction }: Shift, alpha: number): boolean {
  const blocks = blockMeans(values, blockSizeFor(values.length));
  if (isConstant(blocks)) return false;
  const scoresOf = scorerFor(blocks.length, direction);
  const standard = standardised(blocks);
  const scores = scoresOf(standard);
  const strength = strengthOf(scores);
  if (scores.slide > BEYOND_DOUBT || boundOnChance(standard, strength) < alpha * SURE_SHARE) return true;
  return beatsShuffling(standard, (order) => strengthOf(scoresOf(order)), alpha);
}
