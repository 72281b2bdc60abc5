import { centroid, cosine, type Embedder, type Vector, ZERO_VECTOR } from '../embedding/embedder.ts';
import {
  buildSignalTable,
  type Classifier,
  type Exemplar,
  type Message,
  SIGNALS,
  type Signal,
  type SignalVerdict,
} from './signal.ts';

export function computeSignalCentroids(exemplars: Exemplar[], vectors: Vector[]): Record<Signal, Vector> {
  return buildSignalTable((signal) => centroid(vectors.filter((_, at) => exemplars[at]?.signal === signal)));
}

export function nearestCentroid(vector: Vector, centroids: Record<Signal, Vector>): { signal: Signal; cosine: number } {
  return SIGNALS.map((signal) => ({ signal, cosine: cosine(vector, centroids[signal]) })).reduce((best, each) =>
    each.cosine > best.cosine ? each : best,
  );
}

/** The classifier for the `reference` profile. It gives only the signal, and the fitted classifier the rest. */
export function createCentroidClassifier(
  centroids: Record<Signal, Vector>,
  threshold: number,
  embedder: Embedder,
  fitted: Classifier,
): Classifier {
  return {
    async classify(messages: Message[]): Promise<SignalVerdict[]> {
      const vectors = await embedder.embed(messages.map((message) => message.text));
      return (await fitted.classify(messages)).map((verdict, at) => {
        const nearest = nearestCentroid(vectors[at] ?? ZERO_VECTOR, centroids);
        const counts = nearest.cosine > threshold;
        const signal = counts ? nearest.signal : 'neutral';
        const probabilities = buildSignalTable((each) => Number(each === signal));
        return { ...verdict, signal, confidence: nearest.cosine, probabilities, counts, fitted: verdict };
      });
    },
  };
}
