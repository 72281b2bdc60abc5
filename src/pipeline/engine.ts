import { statSync } from 'node:fs';
import { detectAntipatterns } from '../antipatterns/detect.ts';
import type { AssertionJudge } from '../assertions/judge.ts';
import { digest } from '../base/digest.ts';
import { once } from '../base/once.ts';
import type { Settings } from '../config/settings.ts';
import type { Scorer, SessionMetrics } from '../metrics/schema.ts';
import { sessionMetricsOf } from '../metrics/session-metrics.ts';
import { withSafeExcerpts } from '../metrics/transcript-text.ts';
import { SCORING_VERSION } from '../scoring/profile.ts';
import { similaritiesOf } from '../scoring/similarity.ts';
import { withIntent } from '../session/intent.ts';
import type { Session } from '../session/session.ts';
import type { Environment, Rereading, Transcript } from '../sources/format.ts';
import type { Cache } from '../store/cache-database.ts';
import { classifyMessages, type Heard } from '../tasks/messages.ts';
import { splitIntoTasks } from '../tasks/split.ts';
import type { Task } from '../tasks/task.ts';
import { BuiltinParts, builtinModels, type Models } from './models.ts';

export type Progress = (done: number, total: number, activity: string) => void;

export interface Surroundings {
  cache: Cache;
  env: Environment;
  progress: Progress;
}

/** All that turns a transcript into metrics under one set of settings. */
export interface Engine {
  settings: Settings;
  scorer: Scorer;
  builtin: BuiltinParts;
  assertions: AssertionJudge | null;
  /** Loaded on first use. Vectors that cost a request are cached under the transcript, to be forgotten with it. */
  modelsFor(transcript?: string): Promise<Models>;
}

export async function loadEngine(settings: Settings, surroundings: Surroundings): Promise<Engine> {
  const builtin = new BuiltinParts(settings.exemplars, surroundings.cache);
  const { profile, weights, baselines, antipatterns, custom_rules, base_url, embedding_model, embedding_tokens } =
    settings;
  const isBuiltin = settings.embedder === 'builtin';
  return {
    settings,
    builtin,
    assertions:
      settings.assertions.length > 0
        ? await (await import('../assertions/judge.ts')).judgeFor(settings.assertions)
        : null,
    modelsFor: isBuiltin
      ? once(() => builtinModels(builtin, settings))
      : (await import('./endpoint-models.ts')).endpointModels(builtin, settings, surroundings),
    scorer: {
      version: SCORING_VERSION,
      profile,
      embedder: isBuiltin ? builtin.embedder.id : `openai:${embedding_model}`,
      classifier: (isBuiltin ? builtin.id : digest(builtin.id, base_url, embedding_tokens)).slice(0, 8),
      weights,
      baselines,
      rules: { antipatterns, custom_rules },
    },
  };
}

/** A session's metrics, and what they were made from. */
export interface Judgement {
  session: Session;
  heard: Heard;
  tasks: Task[];
  metrics: SessionMetrics;
}

/** Runs every stage on one transcript. Null where the agent never answered, so that there is nothing to keep. */
export async function judgeTranscript(
  { path, format, companions, part, source = path, intent }: Transcript,
  engine: Engine,
  rereading?: Rereading,
): Promise<Judgement | null> {
  const { settings, scorer, assertions } = engine;
  const session = withIntent(
    format.read(path, companions, { keepsWholeText: assertions?.searchesText, part: part?.id, ...rereading }),
    intent,
  );
  const { classifier, embedder } = await engine.modelsFor(source);
  const heard = await classifyMessages(session, classifier);
  const tasks = splitIntoTasks(session, heard);
  if (tasks.length === 0 && session.overhead.length === 0) return null;
  const similarities = await similaritiesOf(tasks, settings.profile, embedder);
  const judged = tasks.map((task, at) => ({
    task,
    similarity: similarities[at] ?? null,
    detections: detectAntipatterns(task, settings.profile === 'reference' ? 'literal' : 'precise', settings),
  }));
  const provenance = {
    source,
    format: format.id,
    fileTime: statSync(path).mtimeMs,
    scorer,
    aliases: settings.project_aliases,
  };
  const metrics = sessionMetricsOf(session, judged, assertions?.judge(session, tasks) ?? [], provenance);
  return { session, heard, tasks, metrics: await withSafeExcerpts(metrics) };
}

export async function scoreTranscript(transcript: Transcript, engine: Engine): Promise<SessionMetrics | null> {
  return (await judgeTranscript(transcript, engine))?.metrics ?? null;
}
