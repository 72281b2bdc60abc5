import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, errorMessageOf } from '../base/errors.ts';
import { type Database, isSqliteError, type Migrations, openDatabase, toDatabaseUserError } from './database.ts';
import { INDEX_SCHEMA } from './index/schema.ts';

// `stamp` columns hold file fingerprints, and `places` holds the scanned log locations.
const MIGRATIONS: Migrations = {
  4: `CREATE TABLE vectors (
        embedder TEXT NOT NULL, text_digest TEXT NOT NULL, indices BLOB NOT NULL, weights BLOB NOT NULL,
        source_digest TEXT, PRIMARY KEY (embedder, text_digest)
      );
      CREATE TABLE fits (key TEXT PRIMARY KEY, numbers BLOB NOT NULL);
      CREATE TABLE scans (path_digest TEXT PRIMARY KEY, stamp TEXT NOT NULL, file TEXT, result_stamp TEXT);
      CREATE INDEX scans_by_file ON scans (file);
      CREATE TABLE places (path_digest TEXT PRIMARY KEY, stamp TEXT NOT NULL);`,
  5: `DROP TABLE IF EXISTS outlines; DROP TABLE IF EXISTS traits; DROP TABLE IF EXISTS summaries; ${INDEX_SCHEMA}
      CREATE TABLE shipping (
        repository TEXT NOT NULL, refs TEXT NOT NULL, evidence INTEGER NOT NULL, result TEXT NOT NULL,
        PRIMARY KEY (repository, refs, evidence)
      ) WITHOUT ROWID;`,
};

const UNWRITABLE_ERROR_CODE_REGEX =
  /^(?:SQLITE_(?:FULL|READONLY|IOERR|CANTOPEN|BUSY)|EACCES|EROFS|ENOSPC|EDQUOT|EFBIG)/;

function errorOrCauseCode(error: unknown): string {
  return errorCode(error) ?? errorCode((error as Error).cause) ?? '';
}

/** A SyntaxError means that the JSON in a row no longer parses. */
function isCorruptionError(error: unknown): boolean {
  return (
    /^SQLITE_(?:NOTADB|CORRUPT)/.test(errorOrCauseCode(error)) ||
    error instanceof SyntaxError ||
    /no such (?:table|column)|has no column|already exists/.test(errorMessageOf(error))
  );
}

/**
 * Everything in this database can be rebuilt from the exemplars, metrics files and transcripts. So a corrupt cache is
 * deleted and recreated, and writes are skipped if the disk is full or read-only.
 */
export class CacheDatabase {
  readonly path: string;
  /** How often this run found the database corrupt, and emptied it. */
  rebuilds: number = 0;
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

  /** Holds one lock while `work` reads, which halves the time of many small queries. Writers wait for it. */
  whileReading<Result>(work: () => Result): Result {
    const database = this.use((each) => each.exec('BEGIN'));
    try {
      return work();
    } finally {
      if (database.open && database.inTransaction) database.exec('COMMIT');
    }
  }

  /** Runs `change` in one transaction, and returns false if the database cannot be written. */
  tryWrite(change: (database: Database) => void): boolean {
    try {
      this.use((database) => database.transaction(change).immediate(database));
      return true;
    } catch (error) {
      if (!UNWRITABLE_ERROR_CODE_REGEX.test(errorOrCauseCode(error))) throw error;
      return false;
    }
  }

  private rebuild(): void {
    this.close();
    for (const file of [this.path, `${this.path}-journal`]) rmSync(file, { force: true });
    this.rebuilds++;
  }

  close(): void {
    this.database?.close();
    this.database = null;
  }
}

export function openCache(dataFolder: string, create: boolean): CacheDatabase {
  return new CacheDatabase(join(dataFolder, 'cache.db'), create);
}
