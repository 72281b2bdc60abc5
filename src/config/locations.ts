import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Environment } from '../sources/format.ts';

export const SETTINGS_FILE = 'obs.config.json';

/** Not `obs`: OBS Studio's plugins use that name. */
const platform = envPaths('agent-obs', { suffix: '' });

export function dataFolder(environment: Environment): string {
  return environment.OBS_HOME ? resolve(environment.OBS_HOME) : platform.data;
}

export function userSettingsFile(environment: Environment): string {
  return join(environment.OBS_HOME ? dataFolder(environment) : platform.config, SETTINGS_FILE);
}

export function userDatabasePath(dataFolder: string): string {
  return join(dataFolder, 'user.db');
}

/** The closest folder, from `start` upwards, that holds an entry of this name. */
export function nearestFolderWith(name: string, start: string): string | null {
  if (existsSync(join(start, name))) return start;
  return dirname(start) === start ? null : nearestFolderWith(name, dirname(start));
}

export function projectSettingsFile(workingFolder: string): string | null {
  const folder = nearestFolderWith(SETTINGS_FILE, workingFolder);
  return folder && join(folder, SETTINGS_FILE);
}
