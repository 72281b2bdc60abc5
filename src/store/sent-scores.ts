import { withUserDatabase } from './user-database.ts';

/** Hashes of the rows that a collector has accepted. `collector` is a hash too, because its URL may contain a key. */
export function loadSentScoreHashes(dataFolder: string, collector: string): Set<string> {
  return withUserDatabase(
    dataFolder,
    false,
    (database) =>
      new Set(
        database.prepare<[string], string>('SELECT digest FROM sent_scores WHERE collector = ?').pluck().all(collector),
      ),
  );
}

export function recordSentScores(dataFolder: string, collector: string, digests: string[]): void {
  withUserDatabase(dataFolder, true, (database) =>
    database
      .prepare('INSERT OR IGNORE INTO sent_scores SELECT ?, value FROM json_each(?)')
      .run(collector, JSON.stringify(digests)),
  );
}
