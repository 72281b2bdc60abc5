import { FEATURE_BUCKET_COUNT } from '../../src/signals/feature-set.ts';
import { OPENS_TASK_OUTPUT_INDEX, OUTPUT_COUNT, type TrainingExample } from '../../src/signals/regression.ts';
import { isPushback, ROLES, SIGNALS } from '../../src/signals/signal.ts';

/** Each feature starts with this many occurrences at the average rate, so that a rare one does not look decisive. */
const PRIOR_OCCURRENCES = 4;
/** How far a feature's scale follows its log-count ratio, for the signals and for the roles. */
const SIGNAL_RATIO_SHARE = 0.3;
const ROLE_RATIO_SHARE = 0.2;

/** For each feature, how much its presence changes the log odds of the label, in either direction. */
function logCountRatios(examples: TrainingExample[], hasLabel: (example: TrainingExample) => boolean): Float32Array {
  const counts = [new Float32Array(FEATURE_BUCKET_COUNT), new Float32Array(FEATURE_BUCKET_COUNT)];
  const sums = [0, 0];
  for (const example of examples) {
    const side = Number(hasLabel(example));
    const { indices } = example.views[0];
    for (let at = 0; at < indices.length; at++) {
      if (indices[at] >= FEATURE_BUCKET_COUNT) continue;
      counts[side][indices[at]] += example.weight;
      sums[side] += example.weight;
    }
  }
  const share = sums[1] / (sums[0] + sums[1]);
  return counts[1].map((count, feature) =>
    Math.abs(Math.log((count / share + PRIOR_OCCURRENCES) / (counts[0][feature] / (1 - share) + PRIOR_OCCURRENCES))),
  );
}

/**
 * A factor on the learning rate of each weight. It has the effect of scaling each feature by how well it separates the
 * classes by itself, so telling features are penalised less and the classifier has no more to compute.
 */
export function computeStepSizes(examples: TrainingExample[], featureCount: number): Float32Array {
  const sizes = new Float32Array(featureCount * OUTPUT_COUNT).fill(1);
  const scale = (outputs: number[], ratios: Float32Array, share: number) => {
    for (let feature = 0; feature < 2 * FEATURE_BUCKET_COUNT; feature++) {
      const size = (1 - share + 2 * share * ratios[feature % FEATURE_BUCKET_COUNT]) ** 2;
      for (const output of outputs) sizes[feature * OUTPUT_COUNT + output] = size;
    }
  };
  const pushbackRatios = logCountRatios(examples, ({ signal }) => isPushback(signal));
  for (const [at, wanted] of SIGNALS.entries()) {
    const ratios = isPushback(wanted) ? pushbackRatios : logCountRatios(examples, ({ signal }) => signal === wanted);
    scale([at], ratios, SIGNAL_RATIO_SHARE);
  }
  const withRole = examples.filter(({ role }) => role !== null);
  for (const [at, wanted] of ROLES.slice(0, -1).entries())
    scale(
      [SIGNALS.length + at],
      logCountRatios(withRole, ({ role }) => role === wanted),
      ROLE_RATIO_SHARE,
    );
  // Most examples of a role are in a few synthetic files, whose intercepts would otherwise take the place of the words.
  for (let source = 2 * FEATURE_BUCKET_COUNT; source < featureCount; source++)
    sizes.fill(0, source * OUTPUT_COUNT + SIGNALS.length, source * OUTPUT_COUNT + OPENS_TASK_OUTPUT_INDEX);
  return sizes;
}
