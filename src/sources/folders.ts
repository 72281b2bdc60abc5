import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { asObject, type JsonObject, parseJson } from '../base/json.ts';
import type { EnvironmentVariables, LogFolder } from './format.ts';
import { MIB, readTextFile } from './text-file.ts';

/** For an agent's settings, and the small files that it keeps next to its logs. */
export const MAX_AUXILIARY_FILE_BYTES: number = 16 * MIB;

export function pathInHome(environment: EnvironmentVariables, ...parts: string[]): string {
  return join(environment.HOME || homedir(), ...parts);
}

/** Replaces a leading `~`, as a shell does. */
export function expandHome(path: string, home: string): string {
  return /^~(?:[\\/]|$)/.test(path) ? join(home, path.slice(2)) : path;
}

/** The folders in a variable that may list several, with commas between them. Null if it is not set. */
export function listedFolders(environment: EnvironmentVariables, variable: string): string[] | null {
  const value = environment[variable] ?? '';
  const names = existsSync(value) ? [value] : value.split(',').flatMap((name) => name.trim() || []);
  // A shell expands `~` only at the start of the list.
  const folders = names.map((name) => expandHome(name, pathInHome(environment)));
  return folders.length > 0 ? [...new Set(folders)] : null;
}

export function pathInXdgDataHome(environment: EnvironmentVariables, ...parts: string[]): string {
  return join(environment.XDG_DATA_HOME || pathInHome(environment, '.local', 'share'), ...parts);
}

/** False for a pipe, a socket or a device, so they are skipped like a missing file. */
export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** The sorted paths of a folder's entries. Empty if it is missing or unreadable; `discover` reports the error. */
export function listFolderPaths(folder: string, names: RegExp = /^/): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => names.test(name))
      .sort()
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** For a folder with one entry per project or session. `inner` is the path of the logs inside each entry. */
export function createLogFolder(agent: string, path: string, inner: string = ''): LogFolder {
  return {
    agent,
    path,
    logPaths: (): string[] => {
      const entries = listFolderPaths(path);
      // Return an unreadable folder itself, so that `discover` reports the error.
      if (entries.length === 0) return [path].filter(existsSync);
      return inner === '' ? entries : entries.map((entry) => join(entry, inner)).filter(existsSync);
    },
  };
}

/** The fallback session id: the file's name, or the folder's name if the file has a generic one. */
export function sessionNameOf(path: string): string {
  const name = basename(path).replace(/(?<=.)(?:\.(?!gz$|zst$)[^.]+)?(?:\.gz|\.zst)?$/, '');
  return /^(?:conversation|events|trajectory)$/.test(name) ? basename(dirname(path)) : name;
}

/** The log's path relative to the transcript's folder, with forward slashes on every system. */
export function relativeLogPath(transcript: string, log: string): string {
  return relative(dirname(transcript), log).replaceAll('\\', '/');
}

/** Returns an empty object if the file is missing or is not plain JSON, so the agent's defaults apply. */
export function readAgentSettings(path: string): JsonObject {
  return asObject(isFile(path) && parseJson(readTextFile(path, MAX_AUXILIARY_FILE_BYTES)));
}
