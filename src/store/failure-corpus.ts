import Sqlite from 'better-sqlite3';
import type { Decision, Entry, Rating, TaskActivity } from '../lessons/records.ts';
import type { Database } from './database.ts';
import { byId, RecordTable } from './record-table.ts';
import { withUserDatabase } from './user-database.ts';

class EntryTable extends RecordTable<Entry> {
  /** From a time on, if one is given. */
  vents(since: string = ''): Entry[] {
    return this.select("WHERE json ->> 'source' = 'vent' AND at >= ?", since);
  }
}

/** The failure corpus's tables in the user database. */
export class FailureCorpus {
  readonly entries: EntryTable;
  readonly ratings: RecordTable<Rating>;
  readonly decisions: RecordTable<Decision>;
  readonly work: RecordTable<TaskActivity>;
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
    this.entries = new EntryTable(database, 'entries', byId);
    this.ratings = new RecordTable<Rating>(database, 'ratings', byId);
    this.decisions = new RecordTable<Decision>(database, 'decisions', byId);
    this.work = new RecordTable<TaskActivity>(database, 'work', ({ session_key, task_id }) => session_key + task_id);
  }

  forgottenEntries(): string[] {
    return this.database.prepare<[], string>('SELECT id FROM forgotten_entries').pluck().all();
  }

  /** Hashes of sessions, of their tasks and messages, and of entries. */
  forgotten(): Set<string> {
    const sessions = this.database
      .prepare<[], string>('SELECT digest FROM forgotten UNION ALL SELECT id FROM forgotten_parts')
      .pluck()
      .all();
    return new Set([...sessions, ...this.forgottenEntries()]);
  }

  setEntryForgotten(id: string, isForgotten: boolean): void {
    const statement = isForgotten
      ? 'INSERT OR IGNORE INTO forgotten_entries VALUES (?)'
      : 'DELETE FROM forgotten_entries WHERE id = ?';
    this.database.prepare(statement).run(id);
  }

  /** For each session, the state that it was in when its entries were last drawn from it. */
  fingerprints(): Map<string, string> {
    return new Map(this.database.prepare<[], [string, string]>('SELECT * FROM captured').raw().all());
  }

  setFingerprint(sessionKey: string, stamp: string): void {
    this.database.prepare('INSERT OR REPLACE INTO captured VALUES (?, ?)').run(sessionKey, stamp);
  }

  /** Has the session, or with null every session, looked at again. */
  clearFingerprints(sessionKey: string | null): void {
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
