import { existsSync } from 'node:fs';
import { dataFolder, userDatabasePath } from '../../../config/locations.ts';
import type { EnvironmentVariables } from '../../../sources/format.ts';
import { treeFingerprint } from '../../../store/fingerprint.ts';
import type { KnownPattern } from '../compute/known-patterns.ts';
import type { HookContext } from './context.ts';

/** The cached failure patterns. `fingerprint` is the fingerprint of the user database when they were read. */
export interface PatternCache {
  fingerprint: string;
  patterns: KnownPattern[];
}

export function userDatabaseFingerprint(env: EnvironmentVariables): string {
  return treeFingerprint(userDatabasePath(dataFolder(env)));
}

/** Returns null if the cache is missing or stale. */
export function readCachedPatterns({ folder, env }: HookContext): KnownPattern[] | null {
  if (!existsSync(userDatabasePath(dataFolder(env)))) return [];
  const { fingerprint, patterns } = folder.failurePatternsFile<PatternCache>().read();
  return fingerprint === userDatabaseFingerprint(env) && Array.isArray(patterns) ? patterns : null;
}
