import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { causeOf, UserError } from '../base/errors.ts';

export type Database = Sqlite.Database;

const BUSY_TIMEOUT_MS = 15_000;

function migrate(database: Database, migrations: readonly string[]): void {
  const version = (): number => database.pragma('user_version', { simple: true }) as number;
  if (version() > migrations.length) throw new UserError('written by a newer obs; upgrade to open it');
  if (version() === migrations.length) return;
  // The version is read again under the write lock, since another process may have got there first.
  database
    .transaction(() => {
      for (const migration of migrations.slice(version())) database.exec(migration);
      database.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

/** Opens a database at its newest version. Unless `create` is set, a missing one is stood in for by one in memory. */
export function openDatabase(path: string, migrations: readonly string[], create: boolean): Database {
  try {
    if (create) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const database = new Sqlite(create || existsSync(path) ? path : ':memory:', { timeout: BUSY_TIMEOUT_MS });
    // Deleted rows are overwritten, so that a forgotten session leaves no text in free pages.
    database.pragma('secure_delete = ON');
    migrate(database, migrations);
    return database;
  } catch (error) {
    throw new UserError(`${path}: ${causeOf(error)}`, { cause: error });
  }
}
