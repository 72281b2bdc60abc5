import { digest } from '../base/digest.ts';
import type { Cache } from './cache-database.ts';

const SCAN_BATCH_SIZE = 200;

export interface ScanResult {
  /** The metrics file that holds the session; null where nothing was kept. */
  file: string | null;
  /** Set where that file is this very transcript's result, and not a fuller version's. */
  result_stamp: string | null;
}

/** What came of each transcript and each place of logs, in the state `stamp`. Only digests of their paths are kept. */
export class ScanCache {
  private readonly cache: Cache;
  private readonly pending: (string | null)[][] = [];

  constructor(cache: Cache) {
    this.cache = cache;
  }

  record(transcript: string, stamp: string, { file, result_stamp }: ScanResult): void {
    if (this.pending.push([digest(transcript), stamp, file, result_stamp]) >= SCAN_BATCH_SIZE) this.flush();
  }

  flush(): void {
    const rows = this.pending.splice(0);
    if (rows.length === 0) return;
    this.cache.tryWrite((database) => {
      const insert = database.prepare('INSERT OR REPLACE INTO scans VALUES (?, ?, ?, ?)');
      for (const row of rows) insert.run(row);
    });
  }

  find(transcript: string, stamp: string): ScanResult | undefined {
    return this.cache.use((database) =>
      database
        .prepare<[string, string], ScanResult>(
          'SELECT file, result_stamp FROM scans WHERE path_digest = ? AND stamp = ?',
        )
        .get(digest(transcript), stamp),
    );
  }

  /** Has the transcripts that led to this file, or with null to none, looked at again. */
  invalidate(file: string | null): void {
    this.flush();
    this.cache.tryWrite((database) => {
      if (database.prepare('DELETE FROM scans WHERE file IS ?').run(file).changes > 0)
        database.exec('DELETE FROM places');
    });
  }

  /** Of the places with their stamps, those that were not scanned in this state. */
  changedLocations(locations: Map<string, string>): string[] {
    const scanned = new Map(
      this.cache.use((database) => database.prepare<[], [string, string]>('SELECT * FROM places').raw().all()),
    );
    return [...locations].flatMap(([location, stamp]) => (scanned.get(digest(location)) === stamp ? [] : location));
  }

  /** For places whose every transcript has been noted. */
  recordLocations(locations: [place: string, stamp: string][]): void {
    this.flush();
    if (locations.length === 0) return;
    this.cache.tryWrite((database) => {
      const insert = database.prepare('INSERT OR REPLACE INTO places VALUES (?, ?)');
      for (const [location, stamp] of locations) insert.run(digest(location), stamp);
    });
  }
}
