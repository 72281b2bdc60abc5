import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../base/errors.ts';
import { type Database, openDatabase } from './database.ts';

const MIGRATIONS = [
  `CREATE TABLE vectors (
     embedder TEXT NOT NULL, text_digest TEXT NOT NULL, indices BLOB NOT NULL, weights BLOB NOT NULL,
     PRIMARY KEY (embedder, text_digest)
   );
   CREATE TABLE sessions (file TEXT PRIMARY KEY, stamp TEXT NOT NULL, summary TEXT NOT NULL);
   CREATE TABLE scans (path_digest TEXT PRIMARY KEY, stamp TEXT NOT NULL, file TEXT);`,
  `ALTER TABLE vectors ADD COLUMN source_digest TEXT;
   CREATE TABLE fits (key TEXT PRIMARY KEY, numbers BLOB NOT NULL);`,
  // The index holds summaries as they were parsed, and so is emptied when the metrics gain a key.
  'DELETE FROM sessions;',
  'DELETE FROM sessions;',
];

/** Everything in this database can be made again from the exemplars, the metrics files and the transcripts. */
export function openCache(dataFolder: string, create: boolean): Database {
  const path = join(dataFolder, 'cache.db');
  const open = (): Database => {
    const database = openDatabase(path, MIGRATIONS, create);
    database.pragma('synchronous = OFF');
    return database;
  };
  try {
    return open();
  } catch (error) {
    if (!/^SQLITE_(?:NOTADB|CORRUPT)/.test(errorCode((error as Error).cause) ?? '')) throw error;
    for (const file of [path, `${path}-journal`]) rmSync(file, { force: true });
    return open();
  }
}
