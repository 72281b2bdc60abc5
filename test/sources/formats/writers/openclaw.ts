import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { Fields } from '../session-script.ts';
import { asZstd } from '../zstd.ts';

export interface StoredSession {
  /** In pi's format, with the header first. */
  entries: Fields[];
  key?: string;
  spawnedBy?: string;
  parentKey?: string;
}

/** Inserts or updates the sessions in an OpenClaw database. Every other entry is compressed. */
export function putInOpenClaw(path: string, ...sessions: StoredSession[]): string {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Sqlite(path);
  database.exec(`
    CREATE TABLE IF NOT EXISTS session_windows
      (session_id PRIMARY KEY, session_key, created_at, updated_at, parent_session_key, spawned_by);
    CREATE TABLE IF NOT EXISTS transcript_events
      (session_id, seq, event_json, created_at, event_zstd, PRIMARY KEY (session_id, seq));
    CREATE TABLE IF NOT EXISTS session_transcript_archives (session_id, session_key, encoding, archive_blob, created_at);
    CREATE TABLE IF NOT EXISTS session_transcript_cold_archives (session_id, archive_name, storage, archive_blob);`);
  const put = (table: string, ...values: unknown[]) =>
    database.prepare(`INSERT OR REPLACE INTO ${table} VALUES (${values.map(() => '?')})`).run(values);
  database.transaction(() => {
    for (const { entries, key = 'agent:main:main', parentKey, spawnedBy } of sessions) {
      const [{ id }] = entries;
      const times = entries.map(({ timestamp }) => Date.parse(String(timestamp)));
      put('session_windows', id, key, times[0], times.at(-1), parentKey, spawnedBy);
      for (const [seq, entry] of entries.entries()) {
        const json = JSON.stringify(entry);
        const zstd =
          seq % 2 === 1 && entry.type === 'message' && json.length < 100_000 ? asZstd(Buffer.from(json)) : null;
        put('transcript_events', id, seq, zstd ? null : json, times[seq], zstd);
      }
    }
  })();
  database.close();
  return path;
}
