import { join } from 'node:path';
import { type Database, openDatabase } from './database.ts';

/** Append only: released databases stand at every one of these versions. */
const MIGRATIONS = [
  'CREATE TABLE forgotten (digest TEXT PRIMARY KEY) WITHOUT ROWID',
  // A label keeps its text and never a vector, so that it means the same to every later classifier.
  `CREATE TABLE labels (
     id TEXT PRIMARY KEY, message_id TEXT, session_key TEXT, text TEXT NOT NULL, signal TEXT NOT NULL, model TEXT,
     labelled_at TEXT NOT NULL
   )`,
];

/** What the user decided. Unlike the cache, it cannot be rebuilt, and is never deleted or replaced. */
export function withUserDatabase<Result>(
  dataFolder: string,
  create: boolean,
  use: (database: Database) => Result,
): Result {
  const database = openDatabase(join(dataFolder, 'user.db'), MIGRATIONS, create);
  try {
    return use(database);
  } finally {
    database.close();
  }
}

export function forgottenKeys(dataFolder: string): Set<string> {
  return withUserDatabase(
    dataFolder,
    false,
    (database) => new Set(database.prepare<[], string>('SELECT digest FROM forgotten').pluck().all()),
  );
}

export function setForgotten(dataFolder: string, key: string, isForgotten: boolean): void {
  const statement = isForgotten
    ? 'INSERT OR IGNORE INTO forgotten VALUES (?)'
    : 'DELETE FROM forgotten WHERE digest = ?';
  withUserDatabase(dataFolder, true, (database) => database.prepare(statement).run(key));
}
