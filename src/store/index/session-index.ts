import { errorCode, UserError } from '../../base/errors.ts';
import type { SessionMetrics, SessionSummary } from '../../metrics/schema.ts';
import { PRICE_LIST_VERSION } from '../../prices/price-list.ts';
import { ID_MATCH_RANK } from '../../search/matches.ts';
import type { SearchQuery } from '../../search/query.ts';
import type { CacheDatabase } from '../cache-database.ts';
import { type Database, forEachRow, prepared } from '../database.ts';
import type { IndexedSession } from './indexed-session.ts';
import { readOrigins, type SessionOrigin } from './origins.ts';
import { findPassages, insertPassages, type PassageHits } from './passages.ts';
import { type FileVisitor, type ReadingSettings, type SessionFilter, selectIds, selectSessions } from './select.ts';
import {
  buildSessionRows,
  deleteSession,
  type FileStamp,
  hashesAsJson,
  insertSession,
  labelsEffectOn,
  type SessionRows,
  type UserChanges,
} from './write.ts';

/** Each commit rewrites many pages of the hash index, so a batch is as large as memory comfortably allows. */
const ROWS_PER_BATCH = 30_000;

/** Where an index finds the sessions that it lists. */
export interface IndexedFiles {
  read(file: string): SessionMetrics;
  /** The files that may hold a version of the session with this key. */
  versionsOf(key: string): string[];
}

/** Typed tables of sessions, by file name. Writes are batched, and every read sees the earlier ones. */
export class SessionIndex {
  readonly cache: CacheDatabase;
  /** The files whose rows could not be changed, because the disk is full or the database is read-only. */
  readonly unwritten: Set<string> = new Set();
  private readonly files: IndexedFiles;
  /** Null marks a deleted file. */
  private readonly pending: Map<string, SessionRows | null> = new Map();
  private pendingRows: number = 0;

  constructor(cache: CacheDatabase, files: IndexedFiles) {
    this.cache = cache;
    this.files = files;
  }

  put(file: string, stamp: FileStamp, stored: SessionMetrics, changes: UserChanges): void {
    const rows = buildSessionRows(file, stamp, stored, changes);
    this.pending.set(file, rows);
    for (const children of Object.values(rows.children)) this.pendingRows += 1 + children.length;
    if (this.pendingRows >= ROWS_PER_BATCH) this.flush();
  }

  drop(file: string): void {
    this.pending.set(file, null);
  }

  flush(): void {
    if (this.pending.size === 0) return;
    const isWritten = this.cache.tryWrite((database) => {
      // Delete first, so that a session is not taken for a copy of the version that it replaces.
      for (const file of this.pending.keys()) deleteSession(database, file);
      const added = [...this.pending.values()].flatMap((rows) =>
        rows ? { rows, id: insertSession(database, rows) } : [],
      );
      // Many other statements make the full-text index write a segment, so its rows are added together.
      for (const { id, rows } of added) insertPassages(database, id, rows.passages);
    });
    for (const file of this.pending.keys()) isWritten ? this.unwritten.delete(file) : this.unwritten.add(file);
    this.pending.clear();
    this.pendingRows = 0;
  }

  private read<Result>(query: (database: Database) => Result): Result {
    this.flush();
    return this.cache.use((database) => database.transaction(query)(database));
  }

  private column<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.read((database) =>
      prepared<Value>(database, sql)
        .pluck()
        .all(...parameters),
    );
  }

  /** Sorted by name. */
  listFiles(): string[] {
    return this.column('SELECT file FROM sessions ORDER BY file');
  }

  forEachFile(visit: FileVisitor): void {
    this.read((database) =>
      forEachRow(database, ['file', 'file_size', 'file_time'], 'sessions', {}, (row) =>
        visit(row[0] as string, row.slice(1) as FileStamp),
      ),
    );
  }

  fileOf(id: number): string | null {
    return this.cache.use(
      (database) => prepared<string>(database, 'SELECT file FROM sessions WHERE id = ?').pluck().get(id) ?? null,
    );
  }

  /** The files of the sessions that no label changes, by id. */
  listUnlabelledFiles(): Map<number, string> {
    const sql = "SELECT id, file FROM sessions WHERE labels_effect = ''";
    return new Map(this.read((database) => prepared<[number, string]>(database, sql).raw().all()));
  }

  origins(): SessionOrigin[] {
    return this.read(readOrigins);
  }

  /** The origin id of each session with one of these keys. */
  originsOf(keys: string[]): Map<string, number> {
    const origins = new Map<string, number>();
    const from = 'sessions WHERE session_key IN (SELECT value FROM json_each(:keys))';
    this.read((database) =>
      forEachRow(database, ['session_key', 'origin'], from, { keys: JSON.stringify(keys) }, ([key, origin]) =>
        origins.set(key as string, origin as number),
      ),
    );
    return origins;
  }

  /** The transcripts of the sessions with these origins. */
  sourcesOf(origins: SessionOrigin[]): string[] {
    const ids = JSON.stringify(origins.map(({ id }) => id));
    return this.column('SELECT source FROM sessions WHERE origin IN (SELECT value FROM json_each(?))', ids);
  }

  /** The stored fitness of the sessions with these origins. */
  fitnessOf(origins: SessionOrigin[], exceptKey: string): (number | null)[] {
    // The unary plus stops SQLite from using the origin index, so that it reads the table in order.
    return this.column(
      'SELECT session_average_fitness FROM sessions WHERE +origin IN (SELECT value FROM json_each(?)) AND session_key != ?',
      JSON.stringify(origins.map(({ id }) => id)),
      exceptKey,
    );
  }

  /** The numbers in the `hashes` table, as digests that `SessionFilter.hashes` accepts. */
  listHashes(): string[] {
    return this.column("SELECT DISTINCT printf('%012x', hash) FROM hashes");
  }

  idsWithHashes(hashes: Iterable<string>): number[] {
    return this.column(
      'SELECT session FROM hashes WHERE hash IN (SELECT value FROM json_each(?))',
      hashesAsJson(hashes),
    );
  }

  /** The signal of each message, by its id. */
  signals(): Map<string, string> {
    return new Map(
      this.read((database) => prepared<[string, string]>(database, 'SELECT id, signal FROM messages').raw().all()),
    );
  }

  select(filter: SessionFilter, settings: ReadingSettings, visitFile?: FileVisitor): IndexedSession[] {
    return this.read((database) => selectSessions(database, this, filter, settings, visitFile));
  }

  /** The ids of the sessions that have the query's words or that `id` names, best first and then newest first. */
  search(query: SearchQuery, id: string, filter: SessionFilter): { ids: number[]; hits: PassageHits } {
    return this.read((database) => {
      const [hits, origins] = [findPassages(database, query), readOrigins(database)];
      const { ranks } = hits;
      for (const named of selectIds(database, { reference: id }, origins)) ranks.set(named, ID_MATCH_RANK);
      const ids = selectIds(database, { ...filter, ids: [...ranks.keys()] }, origins).reverse();
      return { ids: ids.sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0)), hits };
    });
  }

  readFileOf(session: IndexedSession): SessionMetrics {
    const isSameSession = ({ task_metrics: [first] }: SessionSummary): boolean =>
      session.task_count === 0 || first?.id === session.task_metrics[0]?.id;
    const tryRead = (file: string | null): SessionMetrics[] => {
      try {
        return file === null ? [] : [this.files.read(file)];
      } catch (error) {
        if (errorCode(error) === 'ENOENT') return [];
        throw error;
      }
    };
    const metrics =
      tryRead(session.file)[0] ?? this.files.versionsOf(session.session_key).flatMap(tryRead).find(isSameSession);
    if (metrics) return metrics;
    throw new UserError(`session ${session.session_id} was removed while it was being read; run the command again`);
  }

  /** The files that were priced by another version of the price list. */
  findRepricedFiles(): string[] {
    const sql = 'SELECT file FROM sessions WHERE origin IN (SELECT id FROM origins WHERE price_list != ?)';
    return this.column(sql, PRICE_LIST_VERSION);
  }

  /** Finds the files about which these labels say something new, and marks the others as up to date. */
  findRelabelledFiles({ labels, labelsStamp }: UserChanges): string[] {
    const unchanged: number[] = [];
    // SQLite can answer two ranges from the index on labels_stamp, while `!=` would read every row.
    const outdated = this.read((database) =>
      prepared<[id: number, file: string, effect: string]>(
        database,
        'SELECT id, file, labels_effect FROM sessions WHERE labels_stamp < :stamp OR labels_stamp > :stamp',
      )
        .raw()
        .all({ stamp: labelsStamp }),
    );
    // Comparing messages with labels is slow, so it holds no lock.
    const changed = outdated.flatMap(([id, file, effect]) => {
      const [messages, turnIds] = this.cache.use((database) => [
        prepared<{ id: string; text: string }>(
          database,
          'SELECT id, text FROM messages WHERE session = ? ORDER BY task, position',
        ).all(id),
        prepared<string>(database, 'SELECT id FROM turns WHERE session = ? ORDER BY position').pluck().all(id),
      ]);
      if (labelsEffectOn(messages, turnIds, labels) !== effect) return file;
      unchanged.push(id);
      return [];
    });
    if (unchanged.length > 0)
      this.cache.tryWrite((database) =>
        database
          .prepare('UPDATE sessions SET labels_stamp = ? WHERE id IN (SELECT value FROM json_each(?))')
          .run(labelsStamp, JSON.stringify(unchanged)),
      );
    return changed;
  }
}
