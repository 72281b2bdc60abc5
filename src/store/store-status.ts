import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorMessageOf, type FileProblem } from '../base/errors.ts';
import { userDatabasePath } from '../config/locations.ts';
import { checkIntegrity } from './database.ts';
import type { Store } from './store.ts';
import { withUserDatabase } from './user-database.ts';

export interface StorePartStatus {
  path: string;
  /** Only the cache can be `rebuilt`. */
  state: 'ok' | 'absent' | 'rebuilt' | 'unusable';
}

export interface StoreStatus {
  folder: StorePartStatus;
  cache: StorePartStatus;
  user_database: StorePartStatus;
}

function checkWritable(folder: string): void {
  if (existsSync(folder) || dirname(folder) === folder) accessSync(folder, constants.W_OK);
  else checkWritable(dirname(folder));
}

/** Adds an entry to `problems` for each part of the store that is unusable. */
export function diagnoseStore({ folder, cache }: Store, problems: FileProblem[]): StoreStatus {
  const examine = (path: string, check: () => void): StorePartStatus => {
    const exists = existsSync(path);
    try {
      check();
      return { path, state: exists ? 'ok' : 'absent' };
    } catch (error) {
      problems.push({ path, message: errorMessageOf(error).replace(`${path}: `, '') });
      return { path, state: 'unusable' };
    }
  };
  const cacheStatus = examine(cache.path, () => cache.use(checkIntegrity));
  return {
    folder: examine(folder, () => checkWritable(folder)),
    cache: cacheStatus.state === 'ok' && cache.rebuilds > 0 ? { ...cacheStatus, state: 'rebuilt' } : cacheStatus,
    user_database: examine(userDatabasePath(folder), () => withUserDatabase(folder, false, checkIntegrity)),
  };
}
