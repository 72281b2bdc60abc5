import { total } from '../base/numbers.ts';
import { denseVector, type Vector } from '../embedding/embedder.ts';
import type { FeatureVector } from './feature-set.ts';
import { computeLinearScores, fitWeights, OUTPUT_COUNT, type TrainingSchedule } from './regression.ts';
import { type Exemplar, SIGNALS } from './signal.ts';

/** Increment this whenever the fitting changes, because fitted heads are cached. */
export const CLASSIFIER_HEAD_VERSION = 2;
const TRAINING_SCHEDULE: TrainingSchedule = { epochs: 15, rate: 0.3, penalty: 0.5 };

function withBiasTerm(values: ArrayLike<number>): FeatureVector {
  const all = new Float32Array(values.length + 1).fill(1);
  all.set(values, 1);
  return { ...denseVector(all), opensOnlyFrom: all.length };
}

/**
 * Fits a linear classifier on another embedder's exemplar vectors. Some models put all texts close together, so the
 * vectors are centred and scaled to unit mean length first. That transform is folded into the weights, so they apply to
 * raw vectors.
 */
export function fitClassifierHead(exemplars: Exemplar[], vectors: Vector[]): Float32Array {
  const known = exemplars.flatMap(({ signal }, at) => {
    const values = vectors[at]?.values;
    return values?.length ? [{ signal, values }] : [];
  });
  const size = known[0]?.values.length ?? 0;
  const centre = Array.from(
    { length: size },
    (_, at) => total(known.map(({ values }) => values[at] as number)) / known.length,
  );
  // The vectors have unit length, so this is their mean distance from the centre.
  const spread = Math.sqrt(Math.max(1e-6, 1 - total(centre.map((value) => value * value))));
  const examples = known.map(({ signal, values }) => {
    const views = [withBiasTerm(values.map((value, at) => (value - (centre[at] as number)) / spread))];
    return { views, signal, role: null, opens: null, weight: 1 };
  });
  const weights = fitWeights(examples, size + 1, TRAINING_SCHEDULE).map((weight, at) =>
    at < OUTPUT_COUNT ? weight : weight / spread,
  );
  const atZero = computeLinearScores(weights, withBiasTerm(centre.map((value) => -value)));
  for (const [at, signal] of SIGNALS.entries()) {
    // Remove the class prior, because class frequencies among the exemplars do not reflect real messages.
    const share = known.filter((each) => each.signal === signal).length / known.length;
    weights[at] = (atZero[at] as number) - Math.log(share);
  }
  return weights;
}

/** The fitted classifier's score for each signal. An empty vector scores 0 for all of them. */
export function computeHeadScores(head: Float32Array, { values }: Vector): number[] {
  return values.length === 0 ? SIGNALS.map(() => 0) : computeLinearScores(head, withBiasTerm(values));
}
