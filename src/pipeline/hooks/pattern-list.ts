import { existsSync } from 'node:fs';
import { dataFolder, userDatabasePath } from '../../config/locations.ts';
import type { KnownPattern } from '../../live/known-patterns.ts';
import type { Environment } from '../../sources/format.ts';
import { treeStamp } from '../../store/stamp.ts';
import type { HookContext } from './context.ts';

/** The failure patterns as they were in one state of the user database. */
export interface PatternList {
  stamp: string;
  patterns: KnownPattern[];
}

export function corpusStamp(env: Environment): string {
  return treeStamp(userDatabasePath(dataFolder(env)));
}

/** Null where the list has to be made anew. */
export function currentPatterns({ folder, env }: HookContext): KnownPattern[] | null {
  if (!existsSync(userDatabasePath(dataFolder(env)))) return [];
  const { stamp, patterns } = folder.patterns<PatternList>().read();
  return stamp === corpusStamp(env) && Array.isArray(patterns) ? patterns : null;
}
