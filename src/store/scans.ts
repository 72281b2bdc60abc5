import { digest } from '../base/digest.ts';
import type { CacheDatabase } from './cache-database.ts';

const SCAN_BATCH_SIZE = 200;

export interface CachedScan {
  /** The metrics file that holds the session. Null if nothing was saved. */
  file: string | null;
  /** That file's fingerprint. Set only if the file was produced from this transcript, and not from a longer version. */
  result_stamp: string | null;
}

/**
 * Records which transcripts and log locations were scanned, and their fingerprints at the time. Paths are stored only
 * as hashes.
 */
export class ScanCache {
  private readonly cache: CacheDatabase;
  private readonly pending: (string | null)[][] = [];

  constructor(cache: CacheDatabase) {
    this.cache = cache;
  }

  recordScan(transcript: string, fingerprint: string, { file, result_stamp }: CachedScan): void {
    if (this.pending.push([digest(transcript), fingerprint, file, result_stamp]) >= SCAN_BATCH_SIZE) this.flush();
  }

  flush(): void {
    const rows = this.pending.splice(0);
    if (rows.length === 0) return;
    this.cache.tryWrite((database) => {
      const insert = database.prepare('INSERT OR REPLACE INTO scans VALUES (?, ?, ?, ?)');
      for (const row of rows) insert.run(row);
    });
  }

  findScan(transcript: string, fingerprint: string): CachedScan | undefined {
    return this.cache.use((database) =>
      database
        .prepare<[string, string], CachedScan>(
          'SELECT file, result_stamp FROM scans WHERE path_digest = ? AND stamp = ?',
        )
        .get(digest(transcript), fingerprint),
    );
  }

  /**
   * Forces a rescan of the transcripts that produced this metrics file. Null selects the transcripts that produced no
   * file.
   */
  invalidate(file: string | null): void {
    this.flush();
    this.cache.tryWrite((database) => {
      if (database.prepare('DELETE FROM scans WHERE file IS ?').run(file).changes > 0)
        database.exec('DELETE FROM places');
    });
  }

  /**
   * Takes a map from location to fingerprint, and returns the locations that are new or changed since the last scan.
   */
  changedLocations(locations: Map<string, string>): string[] {
    const scanned = new Map(
      this.cache.use((database) => database.prepare<[], [string, string]>('SELECT * FROM places').raw().all()),
    );
    return [...locations].flatMap(([location, fingerprint]) =>
      scanned.get(digest(location)) === fingerprint ? [] : location,
    );
  }

  /** Call this only after every transcript in these locations has been recorded. */
  recordLocations(locations: [location: string, fingerprint: string][]): void {
    this.flush();
    if (locations.length === 0) return;
    this.cache.tryWrite((database) => {
      const insert = database.prepare('INSERT OR REPLACE INTO places VALUES (?, ?)');
      for (const [location, fingerprint] of locations) insert.run(digest(location), fingerprint);
    });
  }
}
