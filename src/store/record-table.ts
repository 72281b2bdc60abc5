import { type Database, prepared } from './database.ts';

interface DatedRecord {
  at: string;
  session_key?: string | null;
}

/** A table of JSON records in the user database. */
export class RecordTable<Row extends DatedRecord> {
  protected readonly database: Database;
  private readonly name: string;
  private readonly idOf: (row: Row) => string;

  constructor(database: Database, name: string, idOf: (row: Row) => string) {
    this.database = database;
    this.name = name;
    this.idOf = idOf;
  }

  protected select(condition: string, ...values: string[]): Row[] {
    const rows = prepared<string>(this.database, `SELECT json FROM ${this.name} ${condition} ORDER BY at, rowid`);
    return Array.from(rows.pluck().iterate(...values), (json) => JSON.parse(json));
  }

  /** Oldest first. */
  all(): Row[] {
    return this.select('');
  }

  ids(): string[] {
    return prepared<string>(this.database, `SELECT id FROM ${this.name}`).pluck().all();
  }

  withIds(ids: string[]): Row[] {
    return this.select('WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
  }

  ofSession(key: string): Row[] {
    return this.select('WHERE session_key = ?', key);
  }

  private insert(rows: Row[], onConflict: string): Row[] {
    const insert = prepared(this.database, `INSERT INTO ${this.name} VALUES (?, ?, ?, ?) ON CONFLICT DO ${onConflict}`);
    return rows.filter(
      (row) => insert.run(this.idOf(row), row.session_key ?? null, row.at, JSON.stringify(row)).changes > 0,
    );
  }

  save(rows: Row[]): void {
    this.insert(rows, 'UPDATE SET session_key = excluded.session_key, at = excluded.at, json = excluded.json');
  }

  /** Returns the rows that did not already exist. */
  addNew(rows: Row[]): Row[] {
    return this.insert(rows, 'NOTHING');
  }

  remove(rows: Row[]): void {
    const remove = prepared(this.database, `DELETE FROM ${this.name} WHERE id = ?`);
    for (const row of rows) remove.run(this.idOf(row));
  }
}

export const recordId = ({ id }: { id: string }): string => id;
