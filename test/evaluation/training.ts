import { quantile } from 'simple-statistics';
import { groupBy } from '../../src/base/group.ts';
import { argMax, range, total } from '../../src/base/numbers.ts';
import { BuiltinEmbedder, fitRarity } from '../../src/embedding/builtin.ts';
import { precisionRecallOf } from '../../src/features/labels/compute/accuracy.ts';
import { centroidsOf, nearestCentroid } from '../../src/signals/centroid-classifier.ts';
import { FEATURE_BUCKETS, type Features } from '../../src/signals/feature-set.ts';
import { featuresOf } from '../../src/signals/features.ts';
import { fittedClassifier } from '../../src/signals/fitted-classifier.ts';
import { quantiseModel } from '../../src/signals/model.ts';
import {
  fitWeights,
  linearScores,
  OUTPUT_COUNT,
  opensProbability,
  softmax,
  type TrainingExample,
} from '../../src/signals/regression.ts';
import { bySignal, isPushback, type Message, pushbackProbability, type Signal } from '../../src/signals/signal.ts';
import { EXEMPLAR_FOLDER, readExemplars } from '../../src/workspace/model-files.ts';
import { foldsByAuthor, type LabelledMessage } from './corpus.ts';
import { syntheticMessages } from './synthetic-messages.ts';

type RealExample = TrainingExample & { author: string };

const SCHEDULE = { epochs: 12, rate: 0.25, penalty: 0.5 };
const TUNING_FOLDS = 4;
/** Written messages are tidier than real ones, and their classes are more evenly spread. */
const SYNTHETIC_WEIGHT = 0.3;
/** Each feature has a second weight that only real messages move, so that they can overrule what written ones taught. */
const REAL_ONLY_SIZE = Math.sqrt(0.7);
const MAX_SOURCES = 32;
/** A point above the 0.68 that is wanted, since precision varies from one set of authors to the next. */
const MIN_PRECISION = 0.69;

function withRealOnlyCopy({ indices, values, opensOnlyFrom }: Features): Features {
  return {
    indices: Uint32Array.from(Array.from(indices).flatMap((index) => [index, FEATURE_BUCKETS + index])),
    values: Float32Array.from(Array.from(values).flatMap((value) => [value, REAL_ONLY_SIZE * value])),
    opensOnlyFrom: 2 * opensOnlyFrom,
  };
}

/** Each written file gets an intercept of its own, which takes up its mix of classes and is then thrown away. */
function withSource({ indices, values, opensOnlyFrom }: Features, source: number): Features {
  return {
    indices: Uint32Array.from([2 * FEATURE_BUCKETS + source, ...Array.from(indices)]),
    values: Float32Array.from([1, ...Array.from(values)]),
    opensOnlyFrom: 1 + opensOnlyFrom,
  };
}

function fit(examples: TrainingExample[]): Float32Array {
  return fitWeights(examples, 2 * FEATURE_BUCKETS + MAX_SOURCES, SCHEDULE);
}

function weightsForRealMessages(weights: Float32Array): Float32Array {
  const count = FEATURE_BUCKETS * OUTPUT_COUNT;
  return weights.slice(0, count).map((weight, at) => weight + REAL_ONLY_SIZE * weights[count + at]);
}

/** A prolific author's habits should not pass for everyone's. */
function authorWeight(messages: number): number {
  return 1.15 * (150 / (50 + messages)) ** 0.4;
}

/** The value that as large a share of the scores reach as there are true labels. */
function thresholdMatchingRate(pairs: [score: number, label: boolean][]): number {
  const share = pairs.filter(([, label]) => label).length / pairs.length;
  const scores = pairs.map(([score]) => score);
  return Number(quantile(scores, 1 - share).toFixed(3));
}

/** Blaming the agent wrongly is the worse mistake, so the cut rises above the matching rate until it is precise enough. */
function pushbackCut(pairs: [score: number, label: boolean][]): number {
  const precisionAt = (cut: number) =>
    precisionRecallOf(pairs.map(([score, label]) => [score >= cut, label])).precision ?? 1;
  return range(thresholdMatchingRate(pairs), 1, 0.005).find((cut) => precisionAt(cut) >= MIN_PRECISION) ?? 1;
}

/** Tunes on predictions for authors that the weights have not seen. */
function tune(real: RealExample[], synthetic: TrainingExample[]) {
  const heldOut = foldsByAuthor(real, TUNING_FOLDS).flatMap(({ train, test }) => {
    const weights = fit([...train, ...synthetic]);
    return test.map((example) => ({ ...example, scores: linearScores(weights, example.views[0]) }));
  });
  const predict = (scores: number[], temperature: number) => {
    const inOrder = softmax(scores, temperature);
    return bySignal((_, at) => inOrder[at]);
  };
  const temperature = argMax(range(0.5, 2, 0.05), (candidate) =>
    total(heldOut.map(({ scores, signal }) => Math.log(predict(scores, candidate)[signal]))),
  );
  const predicted = heldOut.map(({ scores, signal }) => ({ signal, probabilities: predict(scores, temperature) }));
  const thresholdOf = (wanted: Signal) =>
    thresholdMatchingRate(predicted.map(({ signal, probabilities }) => [probabilities[wanted], signal === wanted]));
  return {
    temperature,
    pushbackCut: pushbackCut(
      predicted.map(({ signal, probabilities }) => [pushbackProbability(probabilities), isPushback(signal)]),
    ),
    frustrationCut: thresholdOf('frustration'),
    positiveCut: thresholdOf('positive'),
    opensCut: thresholdMatchingRate(
      heldOut.flatMap(({ scores, opens }) => (opens === null ? [] : [[opensProbability(scores), opens]])),
    ),
  };
}

/** The `reference` profile scores on frustration and praise alone, so its cut is the best one for those two. */
function bestCentroidThreshold(guesses: { signal: Signal; cosine: number }[], messages: LabelledMessage[]): number {
  const f1 = (signal: Signal, cut: number) =>
    precisionRecallOf(
      guesses.map((guess, at) => [guess.signal === signal && guess.cosine > cut, messages[at].signal === signal]),
    ).f1 ?? 0;
  return argMax(range(0, 0.7, 0.01), (cut) => f1('frustration', cut) + f1('positive', cut));
}

/** Fits everything that ships as numbers on the exemplars, the written conversations and these messages alone. */
export function train(messages: LabelledMessage[]) {
  const exemplars = readExemplars(EXEMPLAR_FOLDER);
  const rarity = fitRarity([...exemplars, ...messages].map(({ text }) => text));
  const embedder = new BuiltinEmbedder(rarity);
  const exemplarVectors = exemplars.map(({ text }) => embedder.vectorOf(text));

  const exemplarMessages = exemplars.map((each) => ({
    ...each,
    first: false,
    previousReply: '',
    opens: null,
    source: '',
  }));
  const synthetic = [
    ...groupBy([...exemplarMessages, ...syntheticMessages()], ({ source }) => source).values(),
  ].flatMap((file, source) =>
    file.map((message): TrainingExample => {
      const views = [withSource(featuresOf(message, embedder), source)];
      return { views, signal: message.signal, opens: message.first ? null : message.opens, weight: SYNTHETIC_WEIGHT };
    }),
  );
  const byAuthor = groupBy(messages, ({ author }) => author);
  const real = messages.map((message): RealExample => {
    const omissions: Partial<Message>[] = [{}, { turn: undefined }, { turn: undefined, previousMessage: undefined }];
    return {
      views: omissions.map((omitted) => withRealOnlyCopy(featuresOf({ ...message, ...omitted }, embedder))),
      signal: message.signal,
      opens: message.first ? null : message.opens,
      author: message.author,
      weight: authorWeight(byAuthor.get(message.author)?.length ?? 0),
    };
  });

  const centroids = centroidsOf(exemplars, exemplarVectors);
  const guesses = messages.map(({ text }) => nearestCentroid(embedder.vectorOf(text), centroids));
  const tuning = { ...tune(real, synthetic), centroidCut: bestCentroidThreshold(guesses, messages) };
  const model = quantiseModel(weightsForRealMessages(fit([...real, ...synthetic])), tuning);
  return { rarity, model, embedder, centroids, classifier: fittedClassifier(model, embedder) };
}
