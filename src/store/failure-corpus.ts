import Sqlite from 'better-sqlite3';
import type { Decision, Entry, Rating, TaskActivity } from '../lessons/records.ts';
import type { Database } from './database.ts';
import { byId, RecordTable } from './record-table.ts';
import { withUserDatabase } from './user-database.ts';

class EntryTable extends RecordTable<Entry> {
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

  /** Hashes of forgotten sessions, their tasks and messages, and forgotten entries. */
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

  /** Each session's fingerprint from when its entries were last extracted. */
  fingerprints(): Map<string, string> {
    return new Map(this.database.prepare<[], [string, string]>('SELECT * FROM captured').raw().all());
  }

  setFingerprint(sessionKey: string, fingerprint: string): void {
    this.database.prepare('INSERT OR REPLACE INTO captured VALUES (?, ?)').run(sessionKey, fingerprint);
  }

  /** Forces entries to be extracted again from this session, or from all sessions if the key is null. */
  clearFingerprints(sessionKey: string | null): void {
    this.database.prepare('DELETE FROM captured WHERE :key IS NULL OR session_key = :key').run({ key: sessionKey });
  }
}

/**
 * `write` runs in one transaction, so that concurrent runs lose no changes. `scratch` changes only an in-memory copy.
 */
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
