import { existsSync, lstatSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { inDataHome, inHome } from '../sources/folders.ts';
import type { Environment } from '../sources/format.ts';

export const SETTINGS_FILE = 'obs.config.json';

/** Not `obs`: OBS Studio's plugins use that name. */
const NAME = 'agent-obs';

/** Each platform's standard folders. They are derived from `env`, so that library callers can override them. */
function platformFolders(env: Environment): { data: string; config: string } {
  if (process.platform === 'darwin')
    return {
      data: inHome(env, 'Library', 'Application Support', NAME),
      config: inHome(env, 'Library', 'Preferences', NAME),
    };
  if (process.platform === 'win32')
    return {
      data: join(env.LOCALAPPDATA || inHome(env, 'AppData', 'Local'), NAME, 'Data'),
      config: join(env.APPDATA || inHome(env, 'AppData', 'Roaming'), NAME, 'Config'),
    };
  return { data: inDataHome(env, NAME), config: join(env.XDG_CONFIG_HOME || inHome(env, '.config'), NAME) };
}

export function dataFolder(environment: Environment): string {
  return environment.OBS_HOME ? resolve(environment.OBS_HOME) : platformFolders(environment).data;
}

export function userSettingsFile(environment: Environment): string {
  return join(environment.OBS_HOME ? dataFolder(environment) : platformFolders(environment).config, SETTINGS_FILE);
}

export function userDatabasePath(dataFolder: string): string {
  return join(dataFolder, 'user.db');
}

/** The closest folder, from `start` upwards, that contains a file or folder with this name. */
export function nearestFolderWith(name: string, start: string): string | null {
  // A dangling symlink counts, so that settings are never silently ignored.
  if (existsSync(`${start}/`) && lstatSync(join(start, name), { throwIfNoEntry: false })) return start;
  return dirname(start) === start ? null : nearestFolderWith(name, dirname(start));
}

export function projectSettingsFile(workingFolder: string): string | null {
  const folder = nearestFolderWith(SETTINGS_FILE, workingFolder);
  return folder && join(folder, SETTINGS_FILE);
}
