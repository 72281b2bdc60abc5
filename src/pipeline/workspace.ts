import { resolve } from 'node:path';
import { dataFolder } from '../config/locations.ts';
import type { SettingsInput } from '../config/schema.ts';
import { loadSettings, type Settings } from '../config/settings.ts';
import type { Environment } from '../sources/format.ts';
import { Store } from '../store/store.ts';
import { type Engine, loadEngine } from './engine.ts';

export interface CommonOptions {
  /** Settings that win over the environment and the settings files. */
  settings?: SettingsInput;
  /** Stands in for `process.env`. */
  env?: Environment;
  /** Where relative paths and the search for `obs.config.json` start. */
  cwd?: string;
  onProgress?: (done: number, total: number) => void;
  onWarning?: (message: string) => void;
}

/** What one command runs in. */
export interface Workspace {
  settings: Settings;
  env: Environment;
  cwd: string;
  store: Store;
  engine: Engine;
  /** Whether this run adds to the record. */
  records: boolean;
  progress(done: number, total: number): void;
  warn(message: string): void;
}

/** A run that only reads leaves a missing data folder missing. The `reference` profile never adds to the record. */
export async function withWorkspace<Result>(
  options: CommonOptions,
  access: 'record' | 'cache' | 'read',
  use: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const env = options.env ?? process.env;
  const cwd = resolve(options.cwd ?? '.');
  const settings = loadSettings(options.settings ?? {}, env, cwd);
  const records = access === 'record' && settings.profile === 'calibrated';
  const store = new Store(dataFolder(env), records || access === 'cache');
  try {
    const engine = await loadEngine(settings, store.cache);
    const { onProgress: progress = () => {}, onWarning: warn = () => {} } = options;
    return await use({ settings, env, cwd, store, engine, records, progress, warn });
  } finally {
    store.close();
  }
}
