import { chmodSync, copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { errorCode, errorMessageOf, UserError } from '../../base/errors.ts';
import { isObject, type JsonObject, parseJson } from '../../base/json.ts';
import { isFile } from '../folders.ts';
import { decodeUtf8 } from '../text-file.ts';
import { MAX_RECORD_BYTES, recordTooLargeError } from './limits.ts';
import { unknownLayoutText, unreadableStoreText } from './store-problems.ts';
import { readStoreVersion, readVersionInHeader } from './store-version.ts';

export type Database = Sqlite.Database;

export const SQLITE_HEADER = 'SQLite format 3';

/** An agent's own writes take milliseconds, so a longer lock is reported instead of waited for. */
const BUSY_TIMEOUT_MS = 2000;
const CONTENT_FILE_SUFFIXES = ['', '-wal', '-journal'];
/** SQLite must create or change a file next to the database before it can read, and cannot. */
const NEEDS_WRITE_ACCESS_REGEX = /^SQLITE_(?:CANTOPEN|READONLY)/;

/** Kept open, because a database is opened once for each of its sessions and can be gigabytes. */
let lastCopy: { state: string; database: Database } | null = null;

/** Changes when the database's content does. */
export function databaseState(path: string): string {
  const stats = CONTENT_FILE_SUFFIXES.map((suffix) => statSync(path + suffix, { throwIfNoEntry: false }));
  return [path, ...stats.map((each) => (each?.size ? `${each.size} ${each.mtimeMs}` : ''))].join();
}

/** The copy is deleted while it is still open, so that no transcript text stays in the temporary folder. */
function openPrivateCopy(path: string): Database {
  const state = databaseState(path);
  if (lastCopy?.state === state) return lastCopy.database;
  lastCopy?.database.close();
  lastCopy = null;
  const folder = mkdtempSync(join(tmpdir(), 'obs-'));
  const copy = join(folder, 'copy');
  try {
    for (const suffix of CONTENT_FILE_SUFFIXES.filter((each) => existsSync(path + each))) {
      copyFileSync(path + suffix, copy + suffix);
      chmodSync(copy + suffix, 0o600);
    }
    const database = new Sqlite(copy);
    database.pragma('journal_mode = DELETE');
    lastCopy = { state, database };
    return database;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function openForReading(path: string): Database {
  // SQLite opens these automatically, and would block for ever on a pipe.
  for (const file of [`${path}-journal`, `${path}-wal`, `${path}-shm`])
    if (existsSync(file) && !isFile(file)) throw new UserError(`${file}: not a regular file`);
  const database = new Sqlite(path, { readonly: true, timeout: BUSY_TIMEOUT_MS });
  try {
    database.pragma('schema_version');
    return database;
  } catch (error) {
    database.close();
    if (!NEEDS_WRITE_ACCESS_REGEX.test(errorCode(error) ?? '')) throw error;
    return openPrivateCopy(path);
  }
}

function describeSqliteError(error: unknown): string {
  const code = errorCode(error) ?? '';
  if (code.startsWith('SQLITE_BUSY')) return 'another program has locked the database; try again when it is done';
  if (code.startsWith('SQLITE_CORRUPT')) return 'the database is damaged';
  return /^no such (?:table|column)/.test(errorMessageOf(error))
    ? unknownLayoutText(errorMessageOf(error))
    : errorMessageOf(error);
}

/**
 * Runs queries on an agent's database without changing it. They share one snapshot, because the agent may be writing.
 * Parse the rows afterwards: outside WAL mode, the agent cannot commit until `query` returns.
 */
export function withAgentDatabase<Result>(agent: string, path: string, query: (database: Database) => Result): Result {
  let database: Database | undefined;
  try {
    database = openForReading(path);
    return database.transaction(query)(database);
  } catch (error) {
    if (!(error instanceof Sqlite.SqliteError)) throw error;
    const version = database ? readStoreVersion(database, path) : readVersionInHeader(path);
    throw new UserError(unreadableStoreText(agent, version, describeSqliteError(error)), { cause: error });
  } finally {
    if (database !== lastCopy?.database) database?.close();
  }
}

export function describeStoreVersion(agent: string, path: string): string {
  return withAgentDatabase(agent, path, (database) => readStoreVersion(database, path));
}

/** The problem to report for a database whose layout is unknown. */
export function describeUnknownLayout(agent: string, path: string, detail: string): string {
  return unreadableStoreText(agent, describeStoreVersion(agent, path), unknownLayoutText(detail));
}

export function listTables(database: Database): string[] {
  return database.prepare<[], string>("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all();
}

export function listColumns(database: Database, table: string): string[] {
  return database.prepare<[string], string>('SELECT name FROM pragma_table_info(?)').pluck().all(table);
}

export function hasRows(database: Database, table: string): boolean {
  return database.prepare(`SELECT 1 FROM "${table.replaceAll('"', '""')}"`).get() !== undefined;
}

/** Returns null if the value is not a JSON object in UTF-8. Select it as a blob, or invalid UTF-8 goes unnoticed. */
export function parseJsonColumn(bytes: Uint8Array | null, line: number): JsonObject | null {
  if (bytes === null) return null;
  if (bytes.length > MAX_RECORD_BYTES) throw recordTooLargeError(line);
  try {
    const record = parseJson(decodeUtf8(bytes));
    return isObject(record) ? record : null;
  } catch {
    return null;
  }
}
