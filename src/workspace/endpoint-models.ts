import { digest } from '../base/digest.ts';
import { EndpointError } from '../base/errors.ts';
import { once } from '../base/once.ts';
import type { Settings } from '../config/settings.ts';
import type { CosineScale, Embedder, Vector } from '../embedding/embedder.ts';
import { BATCH_SIZE, OpenAiEmbedder, redactForSending } from '../endpoint/openai-embedder.ts';
import { withoutQuery } from '../endpoint/url.ts';
import { estimateCosineScale } from '../scoring/probe-scale.ts';
import { computeSignalCentroids, createCentroidClassifier } from '../signals/centroid-classifier.ts';
import type { Classifier } from '../signals/signal.ts';
import { CLASSIFIER_HEAD_VERSION, computeHeadScores, fitClassifierHead } from '../signals/vector-head.ts';
import {
  type CachedEmbedderOptions,
  cachedEmbedder,
  cachedVectorLength,
  loadOrFitWeights,
} from '../store/vector-cache.ts';
import type { EngineInputs } from './engine.ts';
import { readSimilarityProbes } from './model-files.ts';
import type { BuiltinModelData, TextModels } from './models.ts';

/** The published `reference` method counts a message as a signal from this cosine similarity up. */
const REFERENCE_MIN_SIMILARITY = 0.7;

/**
 * Returns a factory for the `--embedder openai` models, which cache their vectors under the given transcript. Requests
 * are made lazily.
 */
export function createEndpointModelFactory(
  builtin: BuiltinModelData,
  settings: Settings,
  { cache, env, progress }: EngineInputs,
): (transcript?: string) => Promise<TextModels> {
  const remote = new OpenAiEmbedder(settings, env, (id) => cachedVectorLength(cache, id));
  const cached = (options: CachedEmbedderOptions): Embedder =>
    cachedEmbedder(remote, cache, { batchSize: BATCH_SIZE, ...options });
  const { exemplars } = builtin;
  const exemplarVectors = (): Promise<Vector[]> =>
    cached({ onProgress: (done, total) => progress(done, total, 'Embedding the exemplars') }).embed(
      exemplars.map(({ text }) => text),
    );
  const head = once(() =>
    loadOrFitWeights(cache, digest(CLASSIFIER_HEAD_VERSION, remote.id, JSON.stringify(exemplars)), async () =>
      fitClassifierHead(exemplars, await exemplarVectors()),
    ),
  );
  const centroids = once(async () => computeSignalCentroids(exemplars, await exemplarVectors()));
  const scale = once(async (): Promise<CosineScale> => {
    const measured = await estimateCosineScale(readSimilarityProbes(), cached({}));
    if (measured) return measured;
    throw new EndpointError(
      `${withoutQuery(settings.base_url)}: ${settings.embedding_model} rates unrelated texts as similar as related ones; is it an embedding model?`,
    );
  });

  const classifierOf = async (embedder: Embedder): Promise<Classifier> => {
    if (settings.profile === 'reference')
      return createCentroidClassifier(
        await centroids(),
        REFERENCE_MIN_SIMILARITY,
        embedder,
        builtin.createClassifier(),
      );
    return builtin.createClassifier(async (texts) => {
      const weights = await head();
      return (await embedder.embed(texts)).map((vector) => computeHeadScores(weights, vector));
    });
  };
  return async (source) => {
    // When scoring a transcript, the caller already shows progress.
    const embedder = cached(
      source ? { source } : { onProgress: (done, total) => progress(done, total, 'Embedding messages') },
    );
    return { embedder: { ...embedder, scale, redact: redactForSending }, classifier: await classifierOf(embedder) };
  };
}
