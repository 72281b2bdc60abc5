import { quantile, shuffle } from 'simple-statistics';
import { total } from '../../src/base/numbers.ts';
import { BuiltinEmbedder, fitRarity } from '../../src/embedding/builtin.ts';
import { EXEMPLAR_FOLDER, readExemplars } from '../../src/pipeline/fitted-files.ts';
import { centroidsOf, nearestCentroid } from '../../src/signals/centroid-classifier.ts';
import { ExemplarIndex } from '../../src/signals/exemplar-index.ts';
import { FEATURE_COUNT, type Features, featuresOf } from '../../src/signals/features.ts';
import { fittedClassifier, pushbackProbability, withNearestExemplar } from '../../src/signals/fitted-classifier.ts';
import { linearScores, OUTPUTS, probabilitiesOf, type SignalModel } from '../../src/signals/model.ts';
import { isPushback, SIGNALS, type Signal, type Verdict } from '../../src/signals/signal.ts';
import { seededRandom } from '../support/random.ts';
import { foldsByAuthor, type LabelledMessage } from './corpus.ts';
import { argMax, precisionAndRecall, range } from './measures.ts';

interface Example {
  features: Features;
  signal: Signal;
  /** Null where there is nothing to learn: exemplars have no such label, and a first message always opens. */
  opens: boolean | null;
}

type CorpusExample = Example & { author: string; nearest: Verdict['nearest'] };

const EPOCHS = 20;
const FIRST_RATE = 0.4;
const PENALTY = 5e-5;
const TUNING_FOLDS = 4;
/** Coarse enough that most weights round to zero and the file compresses well, and too fine to move a verdict. */
const WEIGHT_STEP = 1 / 128;

/** Stochastic gradient descent with an L2 penalty, which is applied through one shared factor. */
function fitWeights(examples: Example[]): Float64Array {
  const weights = new Float64Array(FEATURE_COUNT * OUTPUTS);
  const random = seededRandom(1);
  let factor = 1;
  let done = 0;
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { features, signal, opens } of shuffle(examples, random)) {
      const rate = FIRST_RATE * (1 - done++ / (EPOCHS * examples.length));
      const errors = probabilitiesOf(linearScores(weights, factor, features), 1);
      errors[SIGNALS.indexOf(signal)] -= 1;
      errors[SIGNALS.length] = opens === null ? 0 : errors[SIGNALS.length] - Number(opens);
      factor *= 1 - rate * PENALTY;
      for (let at = 0; at < features.indices.length; at++) {
        const change = (rate * features.values[at]) / factor;
        const row = features.indices[at] * OUTPUTS;
        for (let output = 0; output < OUTPUTS; output++) weights[row + output] -= change * errors[output];
      }
    }
  }
  return weights.map((weight) => weight * factor);
}

/** The value that as large a share of the scores reach as there are true labels. */
function cutMatchingRate(scores: number[], labels: boolean[]): number {
  return Number(quantile(scores, 1 - labels.filter(Boolean).length / labels.length).toFixed(3));
}

/** Tunes on predictions for authors that the weights have not seen. */
function tune(corpus: CorpusExample[], exemplars: Example[]) {
  const heldOut = foldsByAuthor(corpus, TUNING_FOLDS).flatMap(({ train, test }) => {
    const weights = fitWeights([...train, ...exemplars]);
    return test.map((example) => ({ ...example, scores: linearScores(weights, 1, example.features) }));
  });
  const predict = (example: (typeof heldOut)[number], temperature: number) =>
    withNearestExemplar(probabilitiesOf(example.scores, temperature), example.nearest);
  const temperature = argMax(range(0.5, 2, 0.05), (candidate) =>
    total(heldOut.map((example) => Math.log(predict(example, candidate)[example.signal]))),
  );
  const later = heldOut.filter((example) => example.opens !== null);
  return {
    temperature,
    pushbackCut: cutMatchingRate(
      heldOut.map((example) => pushbackProbability(predict(example, temperature))),
      heldOut.map((example) => isPushback(example.signal)),
    ),
    positiveCut: cutMatchingRate(
      heldOut.map((example) => predict(example, temperature).positive),
      heldOut.map((example) => example.signal === 'positive'),
    ),
    opensCut: cutMatchingRate(
      later.map((example) => probabilitiesOf(example.scores, 1)[SIGNALS.length]),
      later.map((example) => example.opens === true),
    ),
  };
}

/** The `reference` profile scores on frustration and praise alone, so its cut is the best one for those two. */
function bestCentroidCut(guesses: { signal: Signal; cosine: number }[], messages: LabelledMessage[]): number {
  const f1 = (signal: Signal, cut: number) =>
    precisionAndRecall(
      guesses.map((guess, at) => [guess.signal === signal && guess.cosine > cut, messages[at].signal === signal]),
    ).f1;
  return argMax(range(0, 0.7, 0.01), (cut) => f1('frustration', cut) + f1('positive', cut));
}

/** Fits everything that ships as numbers on the exemplars and these messages alone. */
export function train(messages: LabelledMessage[]) {
  const exemplars = readExemplars(EXEMPLAR_FOLDER);
  const rarity = fitRarity([...exemplars, ...messages].map(({ text }) => text));
  const embedder = new BuiltinEmbedder(rarity);
  const exemplarVectors = exemplars.map(({ text }) => embedder.vectorOf(text));
  const index = new ExemplarIndex(exemplars, exemplarVectors);

  const written = exemplars.map((exemplar, at): Example => {
    const message = { text: exemplar.text, first: false, previousReply: '' };
    const neighbours = index.neighboursOf(exemplarVectors[at], exemplar);
    return {
      features: featuresOf(message, exemplarVectors[at], neighbours, false),
      signal: exemplar.signal,
      opens: null,
    };
  });
  const vectors = messages.map(({ text }) => embedder.vectorOf(text));
  const real = messages.map((message, at): CorpusExample => {
    const neighbours = index.neighboursOf(vectors[at]);
    const features = featuresOf(message, vectors[at], neighbours, true);
    return { ...message, features, opens: message.first ? null : message.opens, nearest: neighbours.nearest };
  });

  const centroids = centroidsOf(exemplars, exemplarVectors);
  const guesses = vectors.map((vector) => nearestCentroid(vector, centroids));
  const model: SignalModel = {
    ...tune(real, written),
    centroidCut: bestCentroidCut(guesses, messages),
    step: WEIGHT_STEP,
    weights: Int16Array.from(fitWeights([...real, ...written]), (weight) => Math.round(weight / WEIGHT_STEP)),
  };
  return { rarity, model, embedder, centroids, classifier: fittedClassifier(model, embedder, index) };
}
