import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listFolderPaths, pathInXdgDataHome } from '../folders.ts';
import type { EnvironmentVariables, LogFolder } from '../format.ts';
import { DATABASE_NAME_REGEX } from './database.ts';

function createDataFolder(path: string, listDatabases: () => string[]): LogFolder {
  const logPaths = (): string[] => [...listDatabases(), join(path, 'storage', 'session')].filter(existsSync);
  return { agent: 'opencode', path, logPaths };
}

export function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  const { OPENCODE_DB: database, OPENCODE_DATA_DIR: extra } = environment;
  const own = resolve(pathInXdgDataHome(environment, 'opencode'));
  // OpenCode ignores OPENCODE_DATA_DIR and keeps writing to its own folder, so read both.
  const folders = [...new Set([...(extra ? [resolve(extra)] : []), own])];
  const named = database && database !== ':memory:' ? resolve(own, database) : null;
  const home = folders.find((folder) => named !== null && dirname(named) === folder);
  return [
    ...(named && !home ? [{ agent: 'opencode', path: named, logPaths: () => [named].filter(existsSync) }] : []),
    ...folders.map((folder) =>
      createDataFolder(folder, () => [
        ...new Set([...(named && folder === home ? [named] : []), ...listFolderPaths(folder, DATABASE_NAME_REGEX)]),
      ]),
    ),
  ];
}
