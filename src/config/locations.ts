import { existsSync, lstatSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathInHome, pathInXdgDataHome } from '../sources/folders.ts';
import type { EnvironmentVariables } from '../sources/format.ts';

export const SETTINGS_FILE_NAME = 'obs.config.json';

/** Not `obs`: OBS Studio's plugins use that name. */
const APP_FOLDER_NAME = 'agent-obs';

/** Each platform's standard folders. They are derived from `env`, so that library callers can override them. */
function platformFolders(env: EnvironmentVariables): { data: string; config: string } {
  if (process.platform === 'darwin')
    return {
      data: pathInHome(env, 'Library', 'Application Support', APP_FOLDER_NAME),
      config: pathInHome(env, 'Library', 'Preferences', APP_FOLDER_NAME),
    };
  if (process.platform === 'win32')
    return {
      data: join(env.LOCALAPPDATA || pathInHome(env, 'AppData', 'Local'), APP_FOLDER_NAME, 'Data'),
      config: join(env.APPDATA || pathInHome(env, 'AppData', 'Roaming'), APP_FOLDER_NAME, 'Config'),
    };
  return {
    data: pathInXdgDataHome(env, APP_FOLDER_NAME),
    config: join(env.XDG_CONFIG_HOME || pathInHome(env, '.config'), APP_FOLDER_NAME),
  };
}

export function dataFolder(environment: EnvironmentVariables): string {
  return environment.OBS_HOME ? resolve(environment.OBS_HOME) : platformFolders(environment).data;
}

export function userSettingsFile(environment: EnvironmentVariables): string {
  return join(environment.OBS_HOME ? dataFolder(environment) : platformFolders(environment).config, SETTINGS_FILE_NAME);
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

export function findProjectSettingsFile(workingFolder: string): string | null {
  const folder = nearestFolderWith(SETTINGS_FILE_NAME, workingFolder);
  return folder && join(folder, SETTINGS_FILE_NAME);
}
