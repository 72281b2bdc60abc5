import { quantile } from 'simple-statistics';
import { groupBy } from '../../src/base/group.ts';
import { argMax, inclusiveRange, total } from '../../src/base/numbers.ts';
import { BuiltinEmbedder, fitIdfTable } from '../../src/embedding/builtin.ts';
import { computePrecisionRecall } from '../../src/features/labels/compute/accuracy.ts';
import { type BlameSigns, findBlameSigns } from '../../src/signals/blame-signs.ts';
import { computeSignalCentroids, nearestCentroid } from '../../src/signals/centroid-classifier.ts';
import { FEATURE_BUCKET_COUNT, type FeatureVector } from '../../src/signals/feature-set.ts';
import { extractMessageFeatures } from '../../src/signals/features.ts';
import { createFittedClassifier } from '../../src/signals/fitted-classifier.ts';
import { readMessage } from '../../src/signals/message-reading.ts';
import { quantiseModel } from '../../src/signals/model.ts';
import { reconcileProbabilities } from '../../src/signals/probabilities.ts';
import {
  computeLinearScores,
  computeRoleProbabilities,
  fitWeights,
  OUTPUT_COUNT,
  opensTaskProbability,
  softmax,
  type TrainingExample,
} from '../../src/signals/regression.ts';
import {
  isPushback,
  type Message,
  pushbackProbability,
  type Role,
  SIGNALS,
  type Signal,
} from '../../src/signals/signal.ts';
import { EXEMPLAR_FOLDER, readExemplars } from '../../src/workspace/model-files.ts';
import { foldsByAuthor, type LabelledMessage } from './corpus.ts';
import { computeStepSizes } from './step-sizes.ts';
import { syntheticMessages } from './synthetic-messages.ts';

type RealExample = TrainingExample & { author: string; signs: BlameSigns };

const SCHEDULE = { epochs: 12, rate: 0.15, penalty: 0.5 };
const TUNING_FOLDS = 4;
/** Synthetic messages count for less: they are tidier than real ones, and their classes are more balanced. */
const SYNTHETIC_WEIGHT = 0.4;
/** Each feature has a second weight that only real messages update, so real data can override synthetic data. */
const REAL_ONLY_SIZE = Math.sqrt(0.7);
const MAX_SOURCES = 32;
/** On held-out authors. At about this precision, pushback is predicted as often as it is labelled. */
const MIN_PRECISION = 0.7;
/** A feature whose weights are all smaller than this barely moves a score, so it is left out to keep the file small. */
const MIN_KEPT_WEIGHT = 0.02;

function withRealOnlyCopy({ indices, values, opensOnlyFrom }: FeatureVector): FeatureVector {
  return {
    indices: Uint32Array.from(Array.from(indices).flatMap((index) => [index, FEATURE_BUCKET_COUNT + index])),
    values: Float32Array.from(Array.from(values).flatMap((value) => [value, REAL_ONLY_SIZE * value])),
    opensOnlyFrom: 2 * opensOnlyFrom,
  };
}

/**
 * Gives each synthetic file its own intercept, which absorbs the file's class balance and is discarded after fitting.
 */
function withSource({ indices, values, opensOnlyFrom }: FeatureVector, source: number): FeatureVector {
  return {
    indices: Uint32Array.from([2 * FEATURE_BUCKET_COUNT + source, ...Array.from(indices)]),
    values: Float32Array.from([1, ...Array.from(values)]),
    opensOnlyFrom: 1 + opensOnlyFrom,
  };
}

function fit(examples: TrainingExample[]): Float32Array {
  const featureCount = 2 * FEATURE_BUCKET_COUNT + MAX_SOURCES;
  return fitWeights(examples, featureCount, SCHEDULE, computeStepSizes(examples, featureCount));
}

function weightsForRealMessages(weights: Float32Array): Float32Array {
  const count = FEATURE_BUCKET_COUNT * OUTPUT_COUNT;
  return weights.slice(0, count).map((weight, at) => weight + REAL_ONLY_SIZE * weights[count + at]);
}

function withoutWeakFeatures(weights: Float32Array): Float32Array {
  const kept = weights.slice();
  for (let row = 0; row < kept.length; row += OUTPUT_COUNT) {
    const own = kept.subarray(row, row + OUTPUT_COUNT);
    if (own.every((weight) => Math.abs(weight) < MIN_KEPT_WEIGHT)) own.fill(0);
  }
  return kept;
}

/** Down-weights prolific authors, so their habits do not dominate the model. */
function authorWeight(messages: number): number {
  return 1.15 * (150 / (50 + messages)) ** 0.4;
}

/** The threshold at which the share of positive predictions equals the share of positive labels. */
function thresholdMatchingRate(pairs: [score: number, label: boolean][]): number {
  const share = pairs.filter(([, label]) => label).length / pairs.length;
  const scores = pairs.map(([score]) => score);
  return Number(quantile(scores, 1 - share).toFixed(3));
}

/** Wrongly blaming the agent is the worse error, so raise the threshold until the precision is high enough. */
function pushbackCut(pairs: [score: number, label: boolean][]): number {
  const precisionAt = (cut: number) =>
    computePrecisionRecall(pairs.map(([score, label]) => [score >= cut, label])).precision ?? 1;
  return inclusiveRange(0, 1, 0.005).find((cut) => precisionAt(cut) >= MIN_PRECISION) ?? 1;
}

/** Tunes the temperature and thresholds on predictions for held-out authors. */
function tune(real: RealExample[], synthetic: TrainingExample[]) {
  const heldOut = foldsByAuthor(real, TUNING_FOLDS).flatMap(({ train, test }) => {
    const weights = fit([...train, ...synthetic]);
    return test.map((example) => ({ ...example, scores: computeLinearScores(weights, example.views[0]) }));
  });
  const temperature = argMax(inclusiveRange(0.5, 2, 0.05), (candidate) =>
    total(heldOut.map(({ scores, signal }) => Math.log(softmax(scores, candidate)[SIGNALS.indexOf(signal)]))),
  );
  const predicted = heldOut.map(({ scores, signal, role, signs }) => ({
    signal,
    role,
    ...reconcileProbabilities(softmax(scores, temperature), computeRoleProbabilities(scores), signs),
  }));
  const thresholdOf = (wanted: Signal) =>
    thresholdMatchingRate(predicted.map(({ signal, probabilities }) => [probabilities[wanted], signal === wanted]));
  const roleCut = (wanted: Role) =>
    thresholdMatchingRate(predicted.map(({ role, roleProbabilities }) => [roleProbabilities[wanted], role === wanted]));
  return {
    temperature,
    pushbackCut: pushbackCut(
      predicted.map(({ signal, probabilities }) => [pushbackProbability(probabilities), isPushback(signal)]),
    ),
    frustrationCut: thresholdOf('frustration'),
    positiveCut: thresholdOf('positive'),
    roleCuts: { review: roleCut('review'), standing: roleCut('standing'), 'wrap-up': roleCut('wrap-up') },
    opensCut: thresholdMatchingRate(
      heldOut.flatMap(({ scores, opens }) => (opens === null ? [] : [[opensTaskProbability(scores), opens]])),
    ),
  };
}

/** The `reference` profile scores only frustration and praise, so choose the best threshold for those two. */
function bestCentroidThreshold(guesses: { signal: Signal; cosine: number }[], messages: LabelledMessage[]): number {
  const f1 = (signal: Signal, cut: number) =>
    computePrecisionRecall(
      guesses.map((guess, at) => [guess.signal === signal && guess.cosine > cut, messages[at].signal === signal]),
    ).f1 ?? 0;
  return argMax(inclusiveRange(0, 0.7, 0.01), (cut) => f1('frustration', cut) + f1('positive', cut));
}

/** Fits all shipped model data, using only the exemplars, the synthetic conversations and these messages. */
export function train(messages: LabelledMessage[]) {
  const exemplars = readExemplars(EXEMPLAR_FOLDER);
  const rarity = fitIdfTable([...exemplars, ...messages].map(({ text }) => text));
  const embedder = new BuiltinEmbedder(rarity);
  const exemplarVectors = exemplars.map(({ text }) => embedder.embedText(text));

  const exemplarMessages = exemplars.map((each) => ({
    ...each,
    first: false,
    previousReply: '',
    role: null,
    opens: null,
    source: '',
  }));
  const synthetic = [
    ...groupBy([...exemplarMessages, ...syntheticMessages()], ({ source }) => source).values(),
  ].flatMap((file, source) =>
    file.map((message): TrainingExample => {
      const views = [withSource(extractMessageFeatures(message, embedder), source)];
      return {
        views,
        signal: message.signal,
        role: message.role,
        opens: message.first ? null : message.opens,
        weight: SYNTHETIC_WEIGHT,
      };
    }),
  );
  const byAuthor = groupBy(messages, ({ author }) => author);
  const real = messages.map((message): RealExample => {
    const omissions: Partial<Message>[] = [{}, { turn: undefined }, { turn: undefined, previousMessage: undefined }];
    return {
      views: omissions.map((omitted) => withRealOnlyCopy(extractMessageFeatures({ ...message, ...omitted }, embedder))),
      signal: message.signal,
      role: message.role,
      opens: message.first ? null : message.opens,
      author: message.author,
      signs: findBlameSigns(readMessage(message.text), message.previousReply),
      weight: authorWeight(byAuthor.get(message.author)?.length ?? 0),
    };
  });

  const centroids = computeSignalCentroids(exemplars, exemplarVectors);
  const guesses = messages.map(({ text }) => nearestCentroid(embedder.embedText(text), centroids));
  const tuning = { ...tune(real, synthetic), centroidCut: bestCentroidThreshold(guesses, messages) };
  const model = quantiseModel(withoutWeakFeatures(weightsForRealMessages(fit([...real, ...synthetic]))), tuning);
  return { rarity, model, embedder, centroids, classifier: createFittedClassifier(model, embedder) };
}
