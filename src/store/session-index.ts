import { digest } from '../base/digest.ts';
import { errorCode, errorMessageOf, type FileProblem } from '../base/errors.ts';
import { buildSessionOutline, type SessionOutline, type SessionTraits } from '../metrics/outline.ts';
import { packSummary, unpackSummary } from '../metrics/packing.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import type { CacheDatabase } from './cache-database.ts';
import type { Database } from './database.ts';
import { fileFingerprint } from './fingerprint.ts';
import type { MetricsFolder } from './metrics-folder.ts';
import type { ScanCache } from './scans.ts';

export interface StoredOutline extends SessionOutline {
  file: string;
}

export interface StoredSession {
  path: string;
  summary: SessionSummary;
}

interface IndexRow {
  outline: StoredOutline;
  fingerprint: string;
  summary: string;
}

const ROW_BATCH_SIZE = 200;

function readOutlines(database: Database): Map<string, StoredOutline> {
  const traitRows = database.prepare<[], [string, string]>('SELECT digest, json FROM traits').raw().all();
  const traits = new Map(traitRows.map(([id, json]): [string, SessionTraits] => [id, JSON.parse(json)]));
  // Reading one JSON string from SQLite is several times faster than reading a row per session.
  const all = database
    .prepare<[], string>('SELECT json_group_array(json_array(file, key, traits, start, end, fitness)) FROM outlines')
    .pluck()
    .get();
  const outlines = new Map<string, StoredOutline>();
  for (const [file, key, id, start, end, fitness] of JSON.parse(all ?? '[]')) {
    const sessionTraits = traits.get(id);
    if (sessionTraits) outlines.set(file, { file, key, traits: sessionTraits, start, end, fitness });
  }
  return outlines;
}

/** Avoids rereading metrics files. Reports use each file's short outline to choose which summaries to load. */
export class SessionIndex {
  private readonly cache: CacheDatabase;
  private readonly folder: MetricsFolder;
  private readonly scans: ScanCache;
  private readonly read: (path: string) => SessionMetrics;
  /** Null marks a deleted file. */
  private readonly pending: Map<string, IndexRow | null> = new Map();

  constructor(cache: CacheDatabase, folder: MetricsFolder, scans: ScanCache, read: (path: string) => SessionMetrics) {
    this.cache = cache;
    this.folder = folder;
    this.scans = scans;
    this.read = read;
  }

  put(file: string, fingerprint: string, metrics: SessionMetrics): IndexRow {
    const row = { outline: { file, ...buildSessionOutline(metrics) }, fingerprint, summary: packSummary(metrics) };
    if (this.pending.set(file, row).size >= ROW_BATCH_SIZE) this.flush();
    return row;
  }

  drop(file: string): void {
    this.pending.set(file, null);
  }

  flush(): void {
    if (this.pending.size === 0) return;
    this.cache.tryWrite((database) => {
      const putOutline = database.prepare('INSERT OR REPLACE INTO outlines VALUES (?, ?, ?, ?, ?, ?)');
      const putTraits = database.prepare('INSERT OR IGNORE INTO traits VALUES (?, ?)');
      const putSummary = database.prepare('INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)');
      const drops = ['outlines', 'summaries'].map((table) => database.prepare(`DELETE FROM ${table} WHERE file = ?`));
      for (const [file, row] of this.pending) {
        if (row === null) {
          for (const drop of drops) drop.run(file);
          continue;
        }
        const { key, traits, start, end, fitness } = row.outline;
        const json = JSON.stringify(traits);
        const id = digest(json);
        putTraits.run(id, json);
        putOutline.run(file, key, id, start, end, fitness);
        putSummary.run(file, row.fingerprint, row.summary);
      }
      // Traits include the project's name, which must not remain after its sessions are forgotten.
      if ([...this.pending.values()].includes(null))
        database.exec('DELETE FROM traits WHERE digest NOT IN (SELECT traits FROM outlines)');
    });
    this.pending.clear();
  }

  /** Drops a missing or corrupt file from the index. The next scan rewrites the file if its transcript still exists. */
  private invalidate(file: string): void {
    this.drop(file);
    this.scans.invalidate(file);
  }

  private tryOrInvalidate<Result>(file: string, problems: FileProblem[], use: (path: string) => Result): Result | null {
    const path = this.folder.pathOf(file);
    try {
      return use(path);
    } catch (error) {
      // ENOENT is expected: another process may have replaced the file with a longer version since it was listed.
      if (errorCode(error) !== 'ENOENT') problems.push({ path, message: errorMessageOf(error) });
      this.invalidate(file);
      return null;
    }
  }

  private reindexFile(file: string, problems: FileProblem[]): IndexRow | null {
    const read = this.tryOrInvalidate(file, problems, (path) => ({
      fingerprint: fileFingerprint([path]),
      metrics: this.read(path),
    }));
    return read && this.put(file, read.fingerprint, read.metrics);
  }

  /** One outline per metrics file, sorted by file name. */
  outlines(problems: FileProblem[]): StoredOutline[] {
    this.flush();
    const indexed = this.cache.use((database) => database.transaction(readOutlines)(database));
    const outlines: StoredOutline[] = [];
    for (const file of this.folder.list()) {
      const outline = indexed.get(file) ?? this.reindexFile(file, problems)?.outline;
      indexed.delete(file);
      if (outline) outlines.push(outline);
    }
    for (const file of indexed.keys()) this.invalidate(file);
    this.flush();
    return outlines;
  }

  /** The distinct traits in the index. Unlike `outlines`, this does not list the metrics files. */
  traits(): SessionTraits[] {
    this.flush();
    return this.cache.use((database) =>
      database
        .prepare<[], string>('SELECT json FROM traits WHERE digest IN (SELECT traits FROM outlines)')
        .pluck()
        .all()
        .map((json) => JSON.parse(json)),
    );
  }

  /** Loads the summary for each outline. A file that has changed since it was indexed is read again. */
  sessions(outlines: StoredOutline[], problems: FileProblem[]): StoredSession[] {
    const fingerprints = outlines.map(({ file }) =>
      this.tryOrInvalidate(file, problems, (path) => fileFingerprint([path])),
    );
    const indexed = this.cache.use((database) => {
      const select = database
        .prepare<[string, string], string>('SELECT summary FROM summaries WHERE file = ? AND stamp = ?')
        .pluck();
      return database.transaction(() =>
        outlines.map(({ file, traits }, at) => {
          const packed = select.get(file, fingerprints[at] ?? '');
          return packed === undefined ? null : unpackSummary(packed, traits.scorer);
        }),
      )();
    });
    const sessions: StoredSession[] = [];
    for (const [at, { file }] of outlines.entries()) {
      const row = indexed[at] || fingerprints[at] === null ? null : this.reindexFile(file, problems);
      const summary = row ? unpackSummary(row.summary, row.outline.traits.scorer) : indexed[at];
      if (summary) sessions.push({ path: this.folder.pathOf(file), summary });
    }
    this.flush();
    return sessions;
  }
}
