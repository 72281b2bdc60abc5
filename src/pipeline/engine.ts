import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { detectAntipatterns } from '../antipatterns/detect.ts';
import type { Settings } from '../config/settings.ts';
import { BuiltinEmbedder } from '../embedding/builtin.ts';
import type { Embedder } from '../embedding/embedder.ts';
import type { Scorer, SessionMetrics } from '../metrics/schema.ts';
import { sessionMetricsOf } from '../metrics/session-metrics.ts';
import { withSafeExcerpts } from '../metrics/transcript-text.ts';
import { SCORING_VERSION } from '../scoring/profile.ts';
import { similaritiesOf } from '../scoring/similarity.ts';
import { centroidClassifier, centroidsOf } from '../signals/centroid-classifier.ts';
import { ExemplarIndex } from '../signals/exemplar-index.ts';
import { fittedClassifier } from '../signals/fitted-classifier.ts';
import { decodeModel } from '../signals/model.ts';
import type { Classifier } from '../signals/signal.ts';
import type { Transcript } from '../sources/format.ts';
import type { Database } from '../store/database.ts';
import { cachedEmbedder } from '../store/vector-cache.ts';
import { splitIntoTasks } from '../tasks/split.ts';
import { CLASSIFIER_FILE, EXEMPLAR_FOLDER, RARITY_FILE, readExemplars } from './fitted-files.ts';

/** All that turns a transcript into metrics under one set of settings. */
export interface Engine {
  settings: Settings;
  scorer: Scorer;
  embedder: Embedder;
  classifier: Classifier;
}

export async function loadEngine(settings: Settings, cache: Database): Promise<Engine> {
  const embedder = new BuiltinEmbedder(readFileSync(RARITY_FILE));
  const modelBytes = readFileSync(CLASSIFIER_FILE);
  const model = decodeModel(modelBytes);
  const exemplars = [...readExemplars(EXEMPLAR_FOLDER), ...settings.exemplars];
  const vectors = await cachedEmbedder(embedder, cache).embed(exemplars.map(({ text }) => text));
  const fitted = fittedClassifier(model, embedder, new ExemplarIndex(exemplars, vectors));
  const { profile, weights, baselines, antipatterns, custom_rules } = settings;
  return {
    settings,
    embedder,
    classifier:
      profile === 'reference'
        ? centroidClassifier(centroidsOf(exemplars, vectors), model.centroidCut, embedder, fitted)
        : fitted,
    scorer: {
      version: SCORING_VERSION,
      profile,
      embedder: embedder.id,
      classifier: createHash('sha256').update(modelBytes).update(JSON.stringify(exemplars)).digest('hex').slice(0, 8),
      weights,
      baselines,
      rules: { antipatterns, custom_rules },
    },
  };
}

/** Runs every stage on one transcript. Null where the agent never answered, so that there is nothing to keep. */
export async function scoreTranscript(
  { path, format, companions }: Transcript,
  engine: Engine,
): Promise<SessionMetrics | null> {
  const { settings, scorer } = engine;
  const session = format.read(path, companions);
  const tasks = await splitIntoTasks(session, engine.classifier);
  if (tasks.length === 0 && session.overhead.length === 0) return null;
  const similarities = await similaritiesOf(tasks, settings.profile, engine.embedder);
  const judged = tasks.map((task, at) => ({
    task,
    similarity: similarities[at] ?? null,
    detections: detectAntipatterns(task, settings.profile === 'reference' ? 'literal' : 'precise', settings),
  }));
  const provenance = { source: path, fileTime: statSync(path).mtimeMs, scorer, aliases: settings.project_aliases };
  return withSafeExcerpts(sessionMetricsOf(session, judged, provenance));
}
