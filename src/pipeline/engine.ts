import type { AssertionJudge } from '../assertions/judge.ts';
import { digest } from '../base/digest.ts';
import { once } from '../base/once.ts';
import type { Settings } from '../config/settings.ts';
import type { Scorer } from '../metrics/schema.ts';
import { SCORING_VERSION } from '../scoring/profile.ts';
import type { Environment } from '../sources/format.ts';
import type { Cache } from '../store/cache-database.ts';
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
