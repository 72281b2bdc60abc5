import { existsSync } from 'node:fs';
import { dataFolder, userDatabasePath } from '../../../config/locations.ts';
import type { Environment } from '../../../sources/format.ts';
import { treeFingerprint } from '../../../store/fingerprint.ts';
import type { KnownPattern } from '../compute/known-patterns.ts';
import type { HookContext } from './context.ts';

/** The failure patterns as they were in one state of the user database. */
export interface PatternList {
  stamp: string;
  patterns: KnownPattern[];
}

export function corpusFingerprint(env: Environment): string {
  return treeFingerprint(userDatabasePath(dataFolder(env)));
}

/** Null where the list has to be made anew. */
export function cachedPatterns({ folder, env }: HookContext): KnownPattern[] | null {
  if (!existsSync(userDatabasePath(dataFolder(env)))) return [];
  const { stamp, patterns } = folder.patterns<PatternList>().read();
  return stamp === corpusFingerprint(env) && Array.isArray(patterns) ? patterns : null;
}
