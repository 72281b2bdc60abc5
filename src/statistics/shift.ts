import { mean, sampleStandardDeviation } from 'simple-statistics';
import { varianceInflation } from './autocorrelation.ts';
import { MIN_LASTING_VALUES } from './duration.ts';
import { fitLine } from './line.ts';
import { blockMeans, passesPermutationTest, shuffleBlockSize } from './permutation-test.ts';
import { isConstant } from './sample-stats.ts';

/**
 * The best of all possible steps tends to score higher than the single line by chance. Subtracting this from its
 * z-score shares the test's power between slides and steps.
 */
const STEP_Z_SCORE_PENALTY = 0.5;
/** Under shuffling, the line's z-score has tails no heavier than normal, so a score this high needs no test. */
const CERTAIN_Z_SCORE = 7;
/** A p-value below this fraction of `alpha` would almost always pass the permutation test, so the test is skipped. */
const CERTAIN_ALPHA_FRACTION = 0.05;
const CHERNOFF_TILTS = [0.2, 0.3, 0.45, 0.7, 1, 1.5, 2.2, 3.3, 5];
/** A step clearly fits better when twice the log-likelihood ratio is at least this. */
const CLEAR_STEP_EVIDENCE = 7;
/** A slide clearly fits better when the same figure is below this. */
const CLEAR_SLIDE_EVIDENCE = -1;

/** A `slide` is a gradual change and a `step` is a sudden one. `either` means that both fit about equally well. */
export type ChangeShape = 'slide' | 'step' | 'either';

export interface SlideOrStep {
  direction: 1 | -1;
  shape: ChangeShape;
  /** The index of the first value after the step; null for a slide. */
  at: number | null;
}

/** The z-scores of the line and of the best step, for standardised values. */
interface SlideAndStepZScores {
  slide: number;
  step: number;
  at: number;
}

function createZScorer(n: number, direction: number): (values: ArrayLike<number>) => SlideAndStepZScores {
  const slideScale = direction / Math.sqrt((n * (n * n - 1)) / 12);
  const stepScales = Float64Array.from({ length: n }, (_, at) =>
    Math.min(at, n - at) < MIN_LASTING_VALUES ? 0 : -direction / Math.sqrt((at * (n - at)) / n),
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

function standardise(values: number[]): number[] {
  const [centre, deviation] = [mean(values), sampleStandardDeviation(values)];
  return values.map((value) => (value - centre) / deviation);
}

function bestPenalisedZScore({ slide, step }: SlideAndStepZScores): number {
  return Math.max(slide, step - STEP_Z_SCORE_PENALTY);
}

function classifyShape({ slide, step }: SlideAndStepZScores, n: number): ChangeShape {
  const unexplained = (score: number): number => Math.max(1e-12, 1 - Math.max(0, score) ** 2 / (n - 1));
  const stepEvidence = n * Math.log(unexplained(slide) / unexplained(step));
  if (step === 0 || stepEvidence < CLEAR_SLIDE_EVIDENCE) return 'slide';
  return stepEvidence < CLEAR_STEP_EVIDENCE ? 'either' : 'step';
}

/** The slide or step that best fits ten or more values, whether or not it is significant. */
export function fitSlideOrStep(values: number[]): SlideOrStep | null {
  if (isConstant(values)) return null;
  const standard = standardise(values);
  const [rise, fall] = [createZScorer(values.length, 1)(standard), createZScorer(values.length, -1)(standard)];
  const scores = bestPenalisedZScore(rise) > bestPenalisedZScore(fall) ? rise : fall;
  const shape = classifyShape(scores, values.length);
  return { direction: scores === rise ? 1 : -1, shape, at: shape === 'slide' ? null : scores.at };
}

/**
 * An upper bound on the fraction of permutations that are at least this strong. It applies Chernoff's bound to the line
 * and to the shorter side of each step. The bound also holds for sampling without replacement (Hoeffding, 1963).
 */
function pValueUpperBound(standard: number[], strength: number): number {
  const n = standard.length;
  const logMoments = CHERNOFF_TILTS.map((tilt) =>
    [tilt, -tilt].map((signed) => Math.log(mean(standard.map((value) => Math.exp(signed * value))))),
  );
  let bound = Math.exp(-(strength ** 2) / 2);
  for (let size = MIN_LASTING_VALUES; size <= n / 2; size++) {
    const sum = (strength + STEP_Z_SCORE_PENALTY) * Math.sqrt((size * (n - size)) / n);
    for (const side of [0, 1])
      bound += Math.exp(
        Math.min(...CHERNOFF_TILTS.map((tilt, at) => size * (logMoments[at]?.[side] ?? 0) - tilt * sum)),
      );
  }
  return bound;
}

/** Lowers the z-scores to what they would be if the noise around the better fit were as large as its effect on a mean. */
function discountForAutocorrelation(standard: number[], scores: SlideAndStepZScores): SlideAndStepZScores {
  const { slide, step, at } = scores;
  const positions = standard.map((_, position) => (step > slide ? Number(position >= at) : position));
  const { slope, intercept, rSquared } = fitLine(standard, positions);
  const residuals = standard.map((value, index) => value - intercept - slope * (positions[index] as number));
  const factor = Math.sqrt(rSquared + (1 - rSquared) * varianceInflation(residuals));
  return { slide: slide / factor, step: step / factor, at };
}

/**
 * Tests for a slide and for a step at any position at once. For independent values, the false positive rate is at most
 * `alpha` in each direction.
 */
export function isSignificantSlideOrStep(values: number[], { direction }: SlideOrStep, alpha: number): boolean {
  const blocks = blockMeans(values, shuffleBlockSize(values.length));
  if (isConstant(blocks)) return false;
  const scoresOf = createZScorer(blocks.length, direction);
  const standard = standardise(blocks);
  const scores = discountForAutocorrelation(standard, scoresOf(standard));
  const strength = bestPenalisedZScore(scores);
  if (scores.slide > CERTAIN_Z_SCORE || pValueUpperBound(standard, strength) < alpha * CERTAIN_ALPHA_FRACTION)
    return true;
  return passesPermutationTest(standard, (order) => bestPenalisedZScore(scoresOf(order)), alpha, strength);
}
