import type { TaskShipping } from '../shipping/evidence.ts';
import type { CacheDatabase } from './cache-database.ts';
import { prepared } from './database.ts';

/** Hashes of a repository's folder, and of the state of its refs. */
export interface RepositoryState {
  repository: string;
  refs: string;
}

/** What git said about these tasks while the repository had the same refs, by the hash of their evidence. */
export function readCachedShipping(
  cache: CacheDatabase,
  state: RepositoryState,
  evidence: number[],
): Map<number, TaskShipping> {
  // One JSON value is parsed several times faster than a row for each task.
  const sql = `SELECT '[' || coalesce(group_concat('[' || evidence || ',' || result || ']'), '') || ']' FROM shipping
    WHERE repository = :repository AND refs = :refs AND evidence IN (SELECT value FROM json_each(:evidence))`;
  const parameters = { ...state, evidence: JSON.stringify(evidence) };
  return cache.use(
    (database) => new Map(JSON.parse(prepared<string>(database, sql).pluck().get(parameters) as string)),
  );
}

export function saveShipping(cache: CacheDatabase, state: RepositoryState, results: Map<number, TaskShipping>): void {
  cache.tryWrite((database) => {
    prepared(database, 'DELETE FROM shipping WHERE repository = :repository AND refs != :refs').run(state);
    const insert = prepared(database, 'INSERT OR REPLACE INTO shipping VALUES (?, ?, ?, ?)');
    for (const [evidence, result] of results)
      insert.run(state.repository, state.refs, evidence, JSON.stringify(result));
  });
}

export function clearShipping(cache: CacheDatabase): void {
  cache.tryWrite((database) => database.exec('DELETE FROM shipping'));
}
