import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { SessionMetrics } from '../metrics/schema.ts';
import { CacheDatabase } from './cache-database.ts';
import type { IndexedSession } from './index/indexed-session.ts';
import type { ReadingSettings, SessionFilter } from './index/select.ts';
import { SessionIndex } from './index/session-index.ts';
import type { UserChanges } from './index/write.ts';

/** Returns a function that gives the metrics back. Compressed, they take a twentieth of the memory. */
export function compressMetrics(metrics: SessionMetrics, json?: Uint8Array): () => SessionMetrics {
  // zlib returns a view of a larger buffer, so copy the bytes to let that buffer be freed.
  const packed = new Uint8Array(deflateRawSync(json ?? JSON.stringify(metrics), { level: 1 }));
  return () => JSON.parse(inflateRawSync(packed).toString());
}

interface TemporaryEntry {
  /** Identifies the input that the session was read from. */
  fingerprint: string;
  /** Null if the input had no session. */
  load: (() => SessionMetrics) | null;
}

/**
 * Sessions that were read but not stored, in an index in memory. A server keeps them between requests, so that only
 * changed files are read again.
 */
export class TemporarySessions {
  private readonly entries: Map<string, TemporaryEntry> = new Map();
  readonly index: SessionIndex = new SessionIndex(new CacheDatabase(':memory:', false), {
    read: (name) => this.entries.get(name)?.load?.() as SessionMetrics,
    versionsOf: () => [],
  });

  get(name: string): TemporaryEntry | undefined {
    return this.entries.get(name);
  }

  put(name: string, entry: TemporaryEntry, metrics: SessionMetrics | null, changes: UserChanges): void {
    this.entries.set(name, entry);
    if (metrics) this.index.put(name, [0, 0], metrics, changes);
    else this.index.drop(name);
  }

  delete(name: string): void {
    if (this.entries.delete(name)) this.index.drop(name);
  }

  /** The sessions with these names that match the filter, in the order of the names. */
  select(names: string[], filter: SessionFilter, settings: ReadingSettings): Map<string, IndexedSession> {
    if (names.length === 0) return new Map();
    for (const name of this.index.findRelabelledFiles(settings))
      this.index.put(name, [0, 0], this.entries.get(name)?.load?.() as SessionMetrics, settings);
    const found = new Map(this.index.select({ ...filter, files: names }, settings).map((each) => [each.file, each]));
    return new Map(names.flatMap((name) => (found.has(name) ? [[name, found.get(name) as IndexedSession]] : [])));
  }
}
