import { resolve } from 'node:path';
import { withCurrentScores } from '../analysis/current-scores.ts';
import { once } from '../base/once.ts';
import { dataFolder } from '../config/locations.ts';
import { ProjectFolders } from '../config/project-folders.ts';
import type { SettingsInput } from '../config/schema.ts';
import { readLayers, type Settings, type SettingsSource, settingsFrom, settingsSources } from '../config/settings.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { Labels } from '../signals/labels.ts';
import type { Environment } from '../sources/format.ts';
import type { ReadCache } from '../store/session-handle.ts';
import { Store } from '../store/store.ts';
import type { Engine, Progress } from './engine.ts';
import { Engines } from './engines.ts';
import { Projects } from './projects.ts';
import { type InputStream, StandardInput } from './standard-input.ts';

export interface CommonOptions {
  /** Settings that win over the environment and the settings files. */
  settings?: SettingsInput;
  /** Stands in for `process.env`. */
  env?: Environment;
  /** Where relative paths and the search for `obs.config.json` start. */
  cwd?: string;
  /** The request, for a log under the paths that leaves it out. */
  intent?: string;
  /** Opens what the path `-` stands for. */
  stdin?: InputStream;
  onProgress?: Progress;
  onWarning?: (message: string) => void;
  /** @internal A server hands every request the same one, so that only what has changed is read again. */
  readings?: ReadCache;
}

/** For a command that may have to score a session just to find it, which is no reason to send text to an embedder. */
export function withBuiltinEmbedder<Options extends CommonOptions>(options: Options): Options {
  return { ...options, settings: { ...options.settings, embedder: 'builtin' } };
}

/** What one command runs in. */
export interface Workspace {
  settings: Settings;
  env: Environment;
  cwd: string;
  intent: string | undefined;
  standardInput: StandardInput;
  store: Store;
  readCache: ReadCache;
  /** With the working folder's settings. */
  engine: Engine;
  engines: Engines;
  folders: ProjectFolders;
  projects: Projects;
  /** Whether this run adds to the record. */
  storesMetrics: boolean;
  labels(): Labels;
  /** The session under today's weights, baselines, aliases and labels. The record is kept without the labels. */
  view<Session extends SessionSummary>(session: Session): Session;
  progress: Progress;
  warn(message: string): void;
}

/** Erases forgotten words that got into the store: this run saved them before `forget` ran, or they were copied in. */
async function closeStore(store: Store, storesMetrics: boolean): Promise<void> {
  try {
    store.index.flush();
    const newlyForgotten = store.savedTranscripts.size > 0 ? store.newlyForgotten() : null;
    const ids = storesMetrics && store.hasForgottenFiles ? store.forgotten() : newlyForgotten;
    if (ids?.size) (await import('../store/erase.ts')).erase(ids, store);
  } finally {
    store.close();
  }
}

/**
 * A run that only reads leaves a missing data folder missing, unless it pays for vectors. The `reference` profile never
 * adds to the record, and takes no labels.
 */
export async function withWorkspace<Result>(
  options: CommonOptions & { paths?: string[] },
  access: 'record' | 'cache' | 'read',
  use: (workspace: Workspace) => Promise<Result>,
  sources?: SettingsSource[],
): Promise<Result> {
  const env = options.env ?? process.env;
  const cwd = resolve(options.cwd ?? '.');
  const layers = readLayers(sources ?? settingsSources(options.settings ?? {}, env, cwd));
  const settings = settingsFrom([layers.user, layers.project, ...layers.overrides], env);
  const storesMetrics = access === 'record' && settings.profile === 'calibrated';
  const store = new Store(dataFolder(env), storesMetrics || access === 'cache' || settings.embedder !== 'builtin');
  const standardInput = new StandardInput(options.stdin);
  try {
    const { intent, onProgress: progress = () => {}, onWarning: warn = () => {} } = options;
    const folders = new ProjectFolders(env, storesMetrics, warn);
    const engines = new Engines(layers, folders, {
      cache: store.cache,
      env,
      progress,
      forgotten: () => store.forgotten(),
    });
    const projects = new Projects(folders, engines, env, cwd, Boolean(options.paths?.length));
    const engine = engines.here;
    // An assertion that cannot be compiled stops the run before any work.
    await engine.assertions();
    const labels = once(
      () => new Labels(settings.profile === 'calibrated' ? store.labels.all() : [], engine.builtin.embedder),
    );
    const view: Workspace['view'] = (session) =>
      withCurrentScores(session, engine.scorer, projects.nameOf(session), labels());
    return await use({
      settings,
      env,
      cwd,
      intent,
      standardInput,
      store,
      readCache: options.readings ?? new Map(),
      engine,
      engines,
      folders,
      projects,
      storesMetrics,
      labels,
      view,
      progress,
      warn,
    });
  } finally {
    standardInput.remove();
    await closeStore(store, storesMetrics);
  }
}
