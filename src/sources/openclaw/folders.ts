import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expandHome, isFile, listFolderPaths, pathInHome } from '../folders.ts';
import type { EnvironmentVariables, LogFolder } from '../format.ts';

export const DATABASE_NAME = 'openclaw-agent.sqlite';

/** OpenClaw expands a leading `~` itself, because service managers do not. */
function readPathVariable(value: string | undefined, home: string): string | null {
  const path = value?.trim() ?? '';
  return /^(?:|undefined|null)$/.test(path) ? null : expandHome(path, home);
}

/** Holds the JSONL logs from before the database, and the archive files. */
export function sessionsFolderOf(database: string): string {
  const folder = dirname(database);
  return basename(folder) === 'agent' ? join(dirname(folder), 'sessions') : folder;
}

export function databasesForSessionsFolder(folder: string): string[] {
  const database = join(dirname(folder), 'agent', DATABASE_NAME);
  return basename(folder) === 'sessions' && isFile(database) ? [database] : [];
}

export function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  const userHome = pathInHome(environment);
  const home = readPathVariable(environment.OPENCLAW_HOME, userHome) ?? userHome;
  const path = join(readPathVariable(environment.OPENCLAW_STATE_DIR, home) ?? join(home, '.openclaw'), 'agents');
  const logPaths = (): string[] => {
    const agents = listFolderPaths(path);
    // Return an unreadable folder itself, so that `discover` reports the error.
    if (agents.length === 0) return [path].filter(existsSync);
    return agents.flatMap((agent) => [join(agent, 'agent', DATABASE_NAME), join(agent, 'sessions')]).filter(existsSync);
  };
  return [{ agent: 'openclaw', path, logPaths }];
}
