import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { asObject, type JsonObject, parseJson } from '../base/json.ts';
import type { Environment, LogFolder } from './format.ts';
import { MIB, readTextFile } from './text-file.ts';

/** For an agent's settings, and the small files that it keeps beside its logs. */
export const MAX_AUXILIARY_FILE_BYTES: number = 16 * MIB;

export function inHome(environment: Environment, ...parts: string[]): string {
  return join(environment.HOME || homedir(), ...parts);
}

export function inDataHome(environment: Environment, ...parts: string[]): string {
  return join(environment.XDG_DATA_HOME || inHome(environment, '.local', 'share'), ...parts);
}

/** False for a pipe, a socket or a device, which are passed over like a missing file. */
export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** The paths of a folder's entries, in order. One that is missing or cannot be listed has none; the walk reports why. */
export function pathsIn(folder: string, names: RegExp = /^/): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => names.test(name))
      .sort()
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** A log folder with an entry for each project or session, whose logs are in `inner` if that is given. */
export function logFolderAt(agent: string, path: string, inner: string = ''): LogFolder {
  return {
    agent,
    path,
    logPaths: (): string[] => {
      const entries = pathsIn(path);
      // A folder that cannot be listed is handed on whole, for the walk to say why.
      if (entries.length === 0) return [path].filter(existsSync);
      return inner === '' ? entries : entries.map((entry) => join(entry, inner)).filter(existsSync);
    },
  };
}

/** What to call a session whose log gives no id: its file's name, or its folder's where all such files have one name. */
export function sessionNameOf(path: string): string {
  const name = basename(path).replace(/(?<=.)(?:\.(?!gz$|zst$)[^.]+)?(?:\.gz|\.zst)?$/, '');
  return /^(?:conversation|events|trajectory)$/.test(name) ? basename(dirname(path)) : name;
}

/** One log's name as seen from another's folder, the same on every system. */
export function relativeLogPath(transcript: string, log: string): string {
  return relative(dirname(transcript), log).replaceAll('\\', '/');
}

/** An agent's own settings file. One that is missing or not plain JSON leaves the agent's defaults to go by. */
export function readAgentSettings(path: string): JsonObject {
  return asObject(isFile(path) && parseJson(readTextFile(path, MAX_AUXILIARY_FILE_BYTES)));
}
