import { readFileSync } from 'node:fs';
import { digest } from '../base/digest.ts';
import { once } from '../base/once.ts';
import type { Settings } from '../config/settings.ts';
import { BuiltinEmbedder } from '../embedding/builtin.ts';
import type { ScaledEmbedder, Vector } from '../embedding/embedder.ts';
import { computeSignalCentroids, createCentroidClassifier } from '../signals/centroid-classifier.ts';
import { ExemplarIndex } from '../signals/exemplar-index.ts';
import { createFittedClassifier, type SecondOpinionScorer } from '../signals/fitted-classifier.ts';
import { LabelIndex, withLabelOverrides } from '../signals/labels.ts';
import { decodeModel, type SignalModel } from '../signals/model.ts';
import type { Classifier, Exemplar } from '../signals/signal.ts';
import type { CacheDatabase } from '../store/cache-database.ts';
import { cachedEmbedder } from '../store/vector-cache.ts';
import { FITTED_TASK_MODELS } from '../tasks/fitted-weights.ts';
import type { TaskModels } from '../tasks/split.ts';
import { CLASSIFIER_FILE, EXEMPLAR_FOLDER, NGRAM_RARITY_FILE, readExemplars } from './model-files.ts';

export interface TextModels {
  embedder: ScaledEmbedder;
  classifier: Classifier;
}

const loadShippedData = once(() => ({
  embedder: new BuiltinEmbedder(readFileSync(NGRAM_RARITY_FILE)),
  model: decodeModel(readFileSync(CLASSIFIER_FILE)),
  exemplars: readExemplars(EXEMPLAR_FOLDER),
}));

/** The bundled model weights and the exemplars. They are used with every embedder. */
export class BuiltinModelData {
  readonly embedder: BuiltinEmbedder = loadShippedData().embedder;
  readonly model: SignalModel = loadShippedData().model;
  readonly taskModels: TaskModels = FITTED_TASK_MODELS;
  readonly exemplars: Exemplar[];
  /** Changes when the models or the exemplars change. */
  readonly id: string;
  readonly vectors: () => Promise<Vector[]>;
  readonly index: () => Promise<ExemplarIndex>;
  private readonly userLabels: LabelIndex;

  constructor(ownExemplars: Exemplar[], cache: CacheDatabase) {
    this.exemplars = [...loadShippedData().exemplars, ...ownExemplars];
    this.id = digest(this.model.id, JSON.stringify([this.taskModels, this.exemplars]));
    this.vectors = once(() => cachedEmbedder(this.embedder, cache).embed(this.exemplars.map(({ text }) => text)));
    this.index = once(async () => new ExemplarIndex(this.exemplars, await this.vectors(), this.embedder));
    const labels = ownExemplars.map((exemplar) => ({ ...exemplar, message_id: null, model: null }));
    this.userLabels = new LabelIndex(labels, this.embedder);
  }

  /** Like labels, the user's own exemplars also override the classifier for close paraphrases. */
  createClassifier(secondOpinion?: SecondOpinionScorer): Classifier {
    return withLabelOverrides(createFittedClassifier(this.model, this.embedder, secondOpinion), this.userLabels);
  }
}

export async function loadBuiltinModels(builtin: BuiltinModelData, { profile }: Settings): Promise<TextModels> {
  const { embedder, exemplars, model } = builtin;
  const fitted = builtin.createClassifier();
  if (profile === 'calibrated') return { embedder, classifier: fitted };
  const centroids = computeSignalCentroids(exemplars, await builtin.vectors());
  return { embedder, classifier: createCentroidClassifier(centroids, model.centroidCut, embedder, fitted) };
}
