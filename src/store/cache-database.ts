import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, errorMessageOf } from '../base/errors.ts';
import { type Database, isSqliteError, type Migrations, openDatabase, toDatabaseUserError } from './database.ts';

// `stamp` columns hold file fingerprints, and `places` holds the scanned log locations.
const MIGRATIONS: Migrations = {
  4: `CREATE TABLE vectors (
        embedder TEXT NOT NULL, text_digest TEXT NOT NULL, indices BLOB NOT NULL, weights BLOB NOT NULL,
        source_digest TEXT, PRIMARY KEY (embedder, text_digest)
      );
      CREATE TABLE fits (key TEXT PRIMARY KEY, numbers BLOB NOT NULL);
      CREATE TABLE scans (path_digest TEXT PRIMARY KEY, stamp TEXT NOT NULL, file TEXT, result_stamp TEXT);
      CREATE INDEX scans_by_file ON scans (file);
      CREATE TABLE outlines (file TEXT PRIMARY KEY, key TEXT, traits TEXT, start REAL, end REAL, fitness REAL) WITHOUT ROWID;
      CREATE TABLE traits (digest TEXT PRIMARY KEY, json TEXT NOT NULL);
      CREATE TABLE summaries (file TEXT PRIMARY KEY, stamp TEXT NOT NULL, summary TEXT NOT NULL);
      CREATE TABLE places (path_digest TEXT PRIMARY KEY, stamp TEXT NOT NULL);`,
  // Force summaries to be read again, so that they get the current redaction and packing.
  5: 'DELETE FROM summaries;',
};

const UNWRITABLE_ERROR_CODE_REGEX = /^(?:SQLITE_(?:FULL|READONLY|IOERR|CANTOPEN|BUSY)|EACCES|EROFS|ENOSPC)/;

function errorOrCauseCode(error: unknown): string {
  return errorCode(error) ?? errorCode((error as Error).cause) ?? '';
}

/** A SyntaxError means that the JSON in a row no longer parses. */
function isCorruptionError(error: unknown): boolean {
  return (
    /^SQLITE_(?:NOTADB|CORRUPT)/.test(errorOrCauseCode(error)) ||
    error instanceof SyntaxError ||
    /no such (?:table|column)|already exists/.test(errorMessageOf(error))
  );
}

/**
 * Everything in this database can be rebuilt from the exemplars, metrics files and transcripts. So a corrupt cache is
 * deleted and recreated, and writes are skipped if the disk is full or read-only.
 */
export class CacheDatabase {
  readonly path: string;
  wasRebuilt: boolean = false;
  private readonly create: boolean;
  private database: Database | null = null;

  /** If the database is missing and `create` is not set, an in-memory database is used instead. */
  constructor(path: string, create: boolean) {
    this.path = path;
    this.create = create;
  }

  private open(): Database {
    try {
      this.database ??= openDatabase(this.path, MIGRATIONS, this.create, 'OFF');
    } catch (error) {
      if (!UNWRITABLE_ERROR_CODE_REGEX.test(errorOrCauseCode(error))) throw error;
      this.database = openDatabase(':memory:', MIGRATIONS, false);
    }
    return this.database;
  }

  use<Result>(query: (database: Database) => Result): Result {
    try {
      return query(this.open());
    } catch (error) {
      if (!isCorruptionError(error)) throw isSqliteError(error) ? toDatabaseUserError(this.path, error) : error;
      this.rebuild();
      return query(this.open());
    }
  }

  /** Runs `change` in one transaction, and silently skips it if the database cannot be written. */
  tryWrite(change: (database: Database) => void): void {
    try {
      this.use((database) => database.transaction(change).immediate(database));
    } catch (error) {
      if (!UNWRITABLE_ERROR_CODE_REGEX.test(errorOrCauseCode(error))) throw error;
    }
  }

  private rebuild(): void {
    this.close();
    for (const file of [this.path, `${this.path}-journal`]) rmSync(file, { force: true });
    this.wasRebuilt = true;
  }

  close(): void {
    this.database?.close();
    this.database = null;
  }
}

export function openCache(dataFolder: string, create: boolean): CacheDatabase {
  return new CacheDatabase(join(dataFolder, 'cache.db'), create);
}
