import { assertionId } from '../assertions/assertion.ts';
import type { AssertionJudge } from '../assertions/judge.ts';
import { digest } from '../base/digest.ts';
import { once } from '../base/once.ts';
import type { Settings } from '../config/settings.ts';
import { containsForgotten } from '../metrics/forgotten-text.ts';
import type { Scorer } from '../metrics/schema.ts';
import { isUpToDate } from '../metrics/scorer.ts';
import { SCORING_VERSION } from '../scoring/profile.ts';
import type { Session } from '../session/session.ts';
import type { EnvironmentVariables } from '../sources/format.ts';
import type { CacheDatabase } from '../store/cache-database.ts';
import { BuiltinModelData, loadBuiltinModels, type TextModels } from './models.ts';

/** `shareDone` runs from 0 to 1. A scan gives it by bytes, because transcripts differ greatly in size. */
export type ProgressCallback = (done: number, total: number, activity: string, shareDone?: number) => void;

export interface EngineInputs {
  cache: CacheDatabase;
  env: EnvironmentVariables;
  progress: ProgressCallback;
  forgotten(): ReadonlySet<string>;
}

/** Everything needed to turn a transcript into metrics under one set of settings. */
export interface ScoringEngine {
  settings: Settings;
  scorer: Scorer;
  builtin: BuiltinModelData;
  /** A hash of the settings that affect stored metrics, except weights and baselines, which are applied on read. */
  id: string;
  assertions(): Promise<AssertionJudge | null>;
  /**
   * Loads the models on first use. Paid vectors are cached per transcript, so `obs forget` can delete them. A session
   * that contains forgotten text gets the built-in models, so that the text is never sent.
   */
  modelsFor(transcript?: string, session?: Session): Promise<TextModels>;
  /** The built-in models, which send nothing. */
  localModels(): Promise<TextModels> | TextModels;
  /** True if the session's metrics already contain everything that this engine would extract. */
  hasScored(session: { scorer: Scorer; assertions?: { id: string }[] }): boolean;
}

export function createEngine(settings: Settings, inputs: EngineInputs): ScoringEngine {
  const builtin = new BuiltinModelData(settings.exemplars, inputs.cache);
  const { profile, weights, baselines, antipatterns, custom_rules, base_url, embedding_model, embedding_tokens } =
    settings;
  const isBuiltin = settings.embedder === 'builtin';
  const scorer = {
    version: SCORING_VERSION,
    profile,
    embedder: isBuiltin ? builtin.embedder.id : `openai:${embedding_model}`,
    classifier: (isBuiltin ? builtin.id : digest(builtin.id, base_url, embedding_tokens)).slice(0, 8),
    weights,
    baselines,
    rules: { antipatterns, custom_rules },
  };
  const assertionIds = settings.assertions.map(assertionId);
  const localModels = once(() => loadBuiltinModels(builtin, settings));
  const remoteModels = once(async () =>
    (await import('./endpoint-models.ts')).createEndpointModelFactory(builtin, settings, inputs),
  );
  return {
    settings,
    scorer,
    builtin,
    id: digest(JSON.stringify({ ...scorer, weights: null, baselines: null }), settings.keep_text, ...assertionIds),
    assertions: once(async () =>
      assertionIds.length > 0
        ? (await import('../assertions/judge.ts')).createAssertionJudge(settings.assertions)
        : null,
    ),
    localModels,
    modelsFor: async (transcript, session) =>
      isBuiltin || (session && containsForgotten(session, inputs.forgotten()))
        ? localModels()
        : (await remoteModels())(transcript),
    hasScored: (session) =>
      isUpToDate(session.scorer, scorer) &&
      assertionIds.every((id) => session.assertions?.some((result) => result.id === id)),
  };
}
