import Sqlite from 'better-sqlite3';
import type { Decision, Entry, Rating, Work } from '../lessons/records.ts';
import type { Database } from './database.ts';
import { withUserDatabase } from './user-database.ts';

interface Dated {
  at: string;
  session_key?: string | null;
}

class RecordTable<Row extends Dated> {
  private readonly database: Database;
  private readonly name: string;
  private readonly idOf: (row: Row) => string;

  constructor(database: Database, name: string, idOf: (row: Row) => string) {
    this.database = database;
    this.name = name;
    this.idOf = idOf;
  }

  private select(condition: string, ...values: string[]): Row[] {
    const rows = this.database.prepare<string[], string>(
      `SELECT json FROM ${this.name} ${condition} ORDER BY at, rowid`,
    );
    return rows
      .pluck()
      .all(...values)
      .map((json) => JSON.parse(json));
  }

  /** Oldest first. */
  all(): Row[] {
    return this.select('');
  }

  withIds(ids: string[]): Row[] {
    return this.select('WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
  }

  ofSession(key: string): Row[] {
    return this.select('WHERE session_key = ?', key);
  }

  private insert(rows: Row[], onConflict: string): Row[] {
    const insert = this.database.prepare(`INSERT INTO ${this.name} VALUES (?, ?, ?, ?) ON CONFLICT DO ${onConflict}`);
    return rows.filter(
      (row) => insert.run(this.idOf(row), row.session_key ?? null, row.at, JSON.stringify(row)).changes > 0,
    );
  }

  save(rows: Row[]): void {
    this.insert(rows, 'UPDATE SET session_key = excluded.session_key, at = excluded.at, json = excluded.json');
  }

  /** Returns those that were not there yet. */
  addNew(rows: Row[]): Row[] {
    return this.insert(rows, 'NOTHING');
  }

  remove(rows: Row[]): void {
    const remove = this.database.prepare(`DELETE FROM ${this.name} WHERE id = ?`);
    for (const row of rows) remove.run(this.idOf(row));
  }
}

const byId = ({ id }: { id: string }): string => id;

/** The failure corpus's tables in the user database. */
export class FailureCorpus {
  readonly entries: RecordTable<Entry>;
  readonly ratings: RecordTable<Rating>;
  readonly decisions: RecordTable<Decision>;
  readonly work: RecordTable<Work>;
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
    this.entries = new RecordTable<Entry>(database, 'entries', byId);
    this.ratings = new RecordTable<Rating>(database, 'ratings', byId);
    this.decisions = new RecordTable<Decision>(database, 'decisions', byId);
    this.work = new RecordTable<Work>(database, 'work', ({ session_key, task_id }) => session_key + task_id);
  }

  forgottenEntries(): string[] {
    return this.database.prepare<[], string>('SELECT id FROM forgotten_entries').pluck().all();
  }

  /** Hashes of sessions and of entries. */
  forgotten(): Set<string> {
    const sessions = this.database.prepare<[], string>('SELECT digest FROM forgotten').pluck().all();
    return new Set([...sessions, ...this.forgottenEntries()]);
  }

  setEntryForgotten(id: string, isForgotten: boolean): void {
    const statement = isForgotten
      ? 'INSERT OR IGNORE INTO forgotten_entries VALUES (?)'
      : 'DELETE FROM forgotten_entries WHERE id = ?';
    this.database.prepare(statement).run(id);
  }

  /** For each session, the state that it was in when its entries were last drawn from it. */
  stamps(): Map<string, string> {
    return new Map(this.database.prepare<[], [string, string]>('SELECT * FROM captured').raw().all());
  }

  setStamp(sessionKey: string, stamp: string): void {
    this.database.prepare('INSERT OR REPLACE INTO captured VALUES (?, ?)').run(sessionKey, stamp);
  }

  /** Has the session, or with null every session, looked at again. */
  clearStamps(sessionKey: string | null): void {
    this.database.prepare('DELETE FROM captured WHERE :key IS NULL OR session_key = :key').run({ key: sessionKey });
  }
}

/** `write` is one transaction, so that runs at the same time lose nothing. `scratch` changes only a copy in memory. */
export type CorpusAccess = 'read' | 'write' | 'scratch';

export function withCorpus<Result>(
  dataFolder: string,
  access: CorpusAccess,
  use: (corpus: FailureCorpus) => Result,
): Result {
  return withUserDatabase(dataFolder, access === 'write', (stored) => {
    const database = access === 'scratch' ? new Sqlite(stored.serialize()) : stored;
    try {
      const transaction = database.transaction(() => use(new FailureCorpus(database)));
      return access === 'write' ? transaction.immediate() : transaction.deferred();
    } finally {
      if (database !== stored) database.close();
    }
  });
}
