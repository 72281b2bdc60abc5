import { digest } from '../base/digest.ts';
import type { Cache } from './cache-database.ts';

const SCANS_AT_ONCE = 200;

export interface Scan {
  /** The metrics file that holds the session; null where nothing was kept. */
  file: string | null;
  /** Set where that file is this very transcript's result, and not a fuller version's. */
  result_stamp: string | null;
}

/** What came of each transcript and each place of logs, in the state `stamp`. Only digests of their paths are kept. */
export class Scans {
  private readonly cache: Cache;
  private readonly unwritten: (string | null)[][] = [];

  constructor(cache: Cache) {
    this.cache = cache;
  }

  note(transcript: string, stamp: string, { file, result_stamp }: Scan): void {
    if (this.unwritten.push([digest(transcript), stamp, file, result_stamp]) >= SCANS_AT_ONCE) this.flush();
  }

  flush(): void {
    const rows = this.unwritten.splice(0);
    if (rows.length === 0) return;
    this.cache.keep((database) => {
      const insert = database.prepare('INSERT OR REPLACE INTO scans VALUES (?, ?, ?, ?)');
      for (const row of rows) insert.run(row);
    });
  }

  of(transcript: string, stamp: string): Scan | undefined {
    return this.cache.use((database) =>
      database
        .prepare<[string, string], Scan>('SELECT file, result_stamp FROM scans WHERE path_digest = ? AND stamp = ?')
        .get(digest(transcript), stamp),
    );
  }

  /** Has the transcripts that led to this file, or with null to none, looked at again. */
  undo(file: string | null): void {
    this.flush();
    this.cache.keep((database) => {
      if (database.prepare('DELETE FROM scans WHERE file IS ?').run(file).changes > 0)
        database.exec('DELETE FROM places');
    });
  }

  /** Of the places with their stamps, those that were not scanned in this state. */
  changed(places: Map<string, string>): string[] {
    const scanned = new Map(
      this.cache.use((database) => database.prepare<[], [string, string]>('SELECT * FROM places').raw().all()),
    );
    return [...places].flatMap(([place, stamp]) => (scanned.get(digest(place)) === stamp ? [] : place));
  }

  /** For places whose every transcript has been noted. */
  notePlaces(places: [place: string, stamp: string][]): void {
    this.flush();
    if (places.length === 0) return;
    this.cache.keep((database) => {
      const insert = database.prepare('INSERT OR REPLACE INTO places VALUES (?, ?)');
      for (const [place, stamp] of places) insert.run(digest(place), stamp);
    });
  }
}
