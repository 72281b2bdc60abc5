import { existsSync } from 'node:fs';
import { dataFolder, userDatabasePath } from '../../../config/locations.ts';
import type { Environment } from '../../../sources/format.ts';
import { treeFingerprint } from '../../../store/fingerprint.ts';
import type { KnownPattern } from '../compute/known-patterns.ts';
import type { HookContext } from './context.ts';

/** The cached failure patterns. `stamp` is the fingerprint of the user database when they were read. */
export interface PatternList {
  stamp: string;
  patterns: KnownPattern[];
}

export function corpusFingerprint(env: Environment): string {
  return treeFingerprint(userDatabasePath(dataFolder(env)));
}

/** Returns null if the cache is missing or stale. */
export function cachedPatterns({ folder, env }: HookContext): KnownPattern[] | null {
  if (!existsSync(userDatabasePath(dataFolder(env)))) return [];
  const { stamp, patterns } = folder.patterns<PatternList>().read();
  return stamp === corpusFingerprint(env) && Array.isArray(patterns) ? patterns : null;
}
