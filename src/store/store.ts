import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../base/digest.ts';
import { causeOf, errorCode, type FileProblem } from '../base/errors.ts';
import { summaryOf } from '../metrics/file.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { openCache } from './cache-database.ts';
import type { Database } from './database.ts';
import { LabelTable } from './label-table.ts';
import { MetricsFolder, readMetricsFile } from './metrics-folder.ts';
import { forgottenKeys, setForgotten } from './user-database.ts';

export interface StoredSession {
  /** The metrics file's path. */
  path: string;
  summary: SessionSummary;
}

const SCANS_AT_ONCE = 200;

/** Changes whenever one of the files does. */
export function stampOf(paths: string[]): string {
  return paths
    .map((path) => statSync(path))
    .map(({ size, mtimeMs }) => `${size} ${mtimeMs}`)
    .join();
}

/** The data folder. Its metrics files are the record; the index only saves reading them again. */
export class Store {
  readonly cache: Database;
  readonly metrics: MetricsFolder;
  readonly labels: LabelTable;
  private readonly folder: string;
  private readonly newScans: [pathDigest: string, stamp: string, file: string | null][] = [];
  private forgotten: Set<string> | null = null;

  /** Unless `create` is set, a data folder that does not exist is left that way. */
  constructor(folder: string, create: boolean) {
    this.folder = folder;
    this.cache = openCache(folder, create);
    this.metrics = new MetricsFolder(join(folder, 'metrics'));
    this.labels = new LabelTable(folder);
  }

  close(): void {
    try {
      this.flushScans();
    } finally {
      this.cache.close();
    }
  }

  isForgotten({ session_key }: Pick<SessionSummary, 'session_key'>): boolean {
    this.forgotten ??= forgottenKeys(this.folder);
    return this.forgotten.has(session_key);
  }

  setForgotten(key: string, isForgotten: boolean): void {
    setForgotten(this.folder, key, isForgotten);
    this.forgotten = null;
    // The transcript was passed over as forgotten, and now has to be looked at again.
    if (!isForgotten) this.cache.exec('DELETE FROM scans WHERE file IS NULL');
  }

  /** Returns the file's name, or null for a session that the user had forgotten. */
  save(metrics: SessionMetrics): string | null {
    return this.isForgotten(metrics) ? null : this.metrics.save(metrics);
  }

  /** Notes what came of scoring a transcript in the state `stamp`. Only a digest of its path is kept. */
  noteScan(transcript: string, stamp: string, file: string | null): void {
    if (this.newScans.push([digest(transcript), stamp, file]) >= SCANS_AT_ONCE) this.flushScans();
  }

  private flushScans(): void {
    if (this.newScans.length === 0) return;
    const insert = this.cache.prepare('INSERT OR REPLACE INTO scans VALUES (?, ?, ?)');
    this.cache.transaction(() => this.newScans.splice(0).map((scan) => insert.run(scan))).immediate();
  }

  wasScanned(transcript: string, stamp: string): boolean {
    const scan = this.cache
      .prepare<[string, string], { file: string | null }>('SELECT file FROM scans WHERE path_digest = ? AND stamp = ?')
      .get(digest(transcript), stamp);
    return scan !== undefined && (scan.file === null || existsSync(join(this.metrics.path, scan.file)));
  }

  /** Every metrics file, forgotten sessions' included, after bringing the index up to date with the folder. */
  index(): { sessions: StoredSession[]; problems: FileProblem[] } {
    const rows = this.cache
      .prepare<[], { file: string; stamp: string; summary: string }>('SELECT * FROM sessions')
      .all();
    const stale = new Map(rows.map((row) => [row.file, row]));
    const fresh: [file: string, stamp: string, summary: string][] = [];
    const sessions: StoredSession[] = [];
    const problems: FileProblem[] = [];
    for (const file of this.metrics.list()) {
      const path = join(this.metrics.path, file);
      try {
        const stamp = stampOf([path]);
        const row = stale.get(file);
        const summary: SessionSummary =
          row?.stamp === stamp ? JSON.parse(row.summary) : summaryOf(readMetricsFile(path));
        if (row?.stamp !== stamp) fresh.push([file, stamp, JSON.stringify(summary)]);
        stale.delete(file);
        sessions.push({ path, summary });
      } catch (error) {
        // Another process may have replaced the file with a fuller one since the listing.
        if (errorCode(error) === 'ENOENT') continue;
        problems.push({ path, message: causeOf(error) });
        // If its transcript is still there, the next scan writes the file anew.
        this.cache.prepare('DELETE FROM scans WHERE file = ?').run(file);
      }
    }
    if (fresh.length + stale.size > 0) this.updateIndex(fresh, [...stale.keys()]);
    return { sessions, problems };
  }

  sessions(): { sessions: StoredSession[]; problems: FileProblem[] } {
    const { sessions, problems } = this.index();
    return { sessions: sessions.filter(({ summary }) => !this.isForgotten(summary)), problems };
  }

  private updateIndex(fresh: [string, string, string][], gone: string[]): void {
    const insert = this.cache.prepare('INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)');
    const remove = this.cache.prepare('DELETE FROM sessions WHERE file = ?');
    this.cache
      .transaction(() => {
        for (const row of fresh) insert.run(row);
        for (const file of gone) remove.run(file);
      })
      .immediate();
  }
}
