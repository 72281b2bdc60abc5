import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { errorCode, errorMessageOf, type FileProblem } from '../base/errors.ts';
import { withoutForgotten } from '../metrics/forgotten-text.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import type { CacheDatabase } from './cache-database.ts';
import type { IndexedSession } from './index/indexed-session.ts';
import type { SessionOrigin } from './index/origins.ts';
import type { ReadingSettings, SessionFilter } from './index/select.ts';
import { SessionIndex } from './index/session-index.ts';
import type { FileStamp } from './index/write.ts';
import { type MetricsFolder, readMetricsFile } from './metrics-folder.ts';
import type { ScanCache } from './scans.ts';
import { TemporarySessions } from './temporary-sessions.ts';

const PROGRESS_LABEL = 'Indexing sessions';

export interface StoredSessionsInputs {
  settings(): ReadingSettings;
  progress(done: number, total: number, activity: string): void;
}

/** Sessions in two indexes may be copies of each other, which neither index can know. */
export function markSharedSessions(temporary: IndexedSession[], stored: IndexedSession[]): void {
  const [ours, theirs] = [temporary[0]?.view.rows, stored[0]?.view.rows];
  if (!ours || !theirs) return;
  const shared = new Set(theirs.index.idsWithHashes(ours.index.listHashes()));
  for (const session of [...temporary, ...stored.filter(({ id }) => shared.has(id))])
    session.table.set(session.position, { is_unique: 0, is_only_version: 0 });
}

/** Keeps the index in step with the metrics folder, which is the record. */
export class StoredSessions {
  readonly index: SessionIndex;
  /** Set when a metrics file with forgotten text is found, such as one from a backup or another machine. */
  hasForgottenText: boolean = false;
  private readonly folder: MetricsFolder;
  private readonly scans: ScanCache;
  private readonly inputs: StoredSessionsInputs;
  /** Holds the files that the index could not take. */
  private readonly overflow: TemporarySessions = new TemporarySessions();
  private readonly problems: Map<string, FileProblem> = new Map();
  /** The state of the cache and of the folder when that was last listed. */
  private listed: { rebuilds: number; folder: string } | null = null;

  constructor(cache: CacheDatabase, folder: MetricsFolder, scans: ScanCache, inputs: StoredSessionsInputs) {
    this.folder = folder;
    this.scans = scans;
    this.inputs = inputs;
    this.index = new SessionIndex(cache, {
      read: (file) => readMetricsFile(folder.pathOf(file)),
      versionsOf: (key) => folder.list().filter((file) => basename(file).startsWith(key)),
    });
  }

  private stampOf(file: string): FileStamp | null {
    try {
      const { size, mtimeMs } = statSync(this.folder.pathOf(file));
      return [size, mtimeMs];
    } catch {
      return null;
    }
  }

  /** Indexes metrics that were just written to this file. */
  put(file: string, stamp: FileStamp, metrics: SessionMetrics): void {
    this.problems.delete(file);
    this.index.put(file, stamp, metrics, this.inputs.settings());
  }

  /** The next scan rewrites a missing or corrupt file, if its transcript still exists. */
  private invalidate(file: string): void {
    this.index.drop(file);
    this.scans.invalidate(file);
  }

  private tryRead(file: string): SessionMetrics | null {
    const path = this.folder.pathOf(file);
    try {
      return readMetricsFile(path);
    } catch (error) {
      // ENOENT is expected: another process may have replaced the file with a longer version since it was listed.
      if (errorCode(error) !== 'ENOENT') this.problems.set(file, { path, message: errorMessageOf(error) });
      return null;
    }
  }

  /** Reads these files again, and drops those that are gone. */
  reindex(files: string[]): void {
    const { progress, settings } = this.inputs;
    for (const [done, file] of files.entries()) {
      progress(done, files.length, PROGRESS_LABEL);
      const stamp = this.stampOf(file);
      const metrics = this.tryRead(file);
      if (stamp && metrics) this.put(file, stamp, metrics);
      else this.invalidate(file);
      this.hasForgottenText ||= metrics !== null && withoutForgotten(metrics, settings().forgotten) !== metrics;
    }
    this.index.flush();
    if (files.length > 0) progress(files.length, files.length, PROGRESS_LABEL);
  }

  /** Indexes new files and drops missing ones. A file that changed in place is noticed when its session is selected. */
  listFolder(): void {
    const { cache } = this.index;
    const folder = String(this.stampOf(''));
    while (this.listed?.rebuilds !== cache.rebuilds || this.listed.folder !== folder) {
      this.listed = { rebuilds: cache.rebuilds, folder };
      // The index is read first, so that a file which another process adds meanwhile is not taken for a missing one.
      const indexed = this.index.listFiles();
      const listed = this.folder.list();
      if (indexed.length === listed.length && indexed.every((file, at) => file === listed[at])) continue;
      const missing = new Set(indexed);
      const added = listed.filter((file) => !missing.delete(file));
      this.reindex([...missing, ...added]);
    }
  }

  private selectOverflow(filter: SessionFilter, settings: ReadingSettings): IndexedSession[] {
    const files = [...this.index.unwritten].sort();
    for (const file of files) {
      const fingerprint = String(this.stampOf(file));
      if (this.overflow.get(file)?.fingerprint === fingerprint) continue;
      const load = (): SessionMetrics => readMetricsFile(this.folder.pathOf(file));
      this.overflow.put(file, { fingerprint, load }, this.tryRead(file), settings);
    }
    return [...this.overflow.select(files, filter, settings).values()];
  }

  /** Brings the index up to date, as far as that is possible without looking at each file. */
  update(): void {
    this.listFolder();
    const { index } = this;
    const outdated = new Set([...index.findRepricedFiles(), ...index.findRelabelledFiles(this.inputs.settings())]);
    this.reindex([...outdated].filter((file) => !index.unwritten.has(file)));
  }

  /** Looks at every file, and indexes those that are new or have changed. */
  refresh(): void {
    this.listed = null;
    this.listFolder();
    const changed: string[] = [];
    this.index.forEachFile((file, stamp) => this.hasChanged(file, stamp) && changed.push(file));
    this.reindex(changed);
  }

  private hasChanged(file: string, [size, time]: FileStamp): boolean {
    const stamp = this.stampOf(file);
    return (stamp?.[0] !== size || stamp[1] !== time) && !this.index.unwritten.has(file);
  }

  /** Every stored session that matches, including forgotten ones whose files a killed process may have left. */
  select(filter: SessionFilter, problems: FileProblem[] = []): IndexedSession[] {
    const { index } = this;
    const settings = this.inputs.settings();
    // A file that is being rewritten all the time must not keep the command from finishing.
    const reread = new Set<string>();
    for (;;) {
      this.update();
      const changed: string[] = [];
      const selected = index.select(filter, settings, (file, stamp) => {
        if (this.hasChanged(file, stamp) && !reread.has(file)) changed.push(file);
      });
      if (changed.length > 0 || this.listed?.rebuilds !== index.cache.rebuilds) {
        for (const file of changed) reread.add(file);
        this.reindex(changed);
        // A file that is gone may have been replaced by one with another name.
        this.listed = null;
        continue;
      }
      const overflow = this.selectOverflow(filter, settings);
      problems.push(...this.problems.values());
      if (index.unwritten.size === 0) return selected;
      const kept = selected.filter(({ file }) => !index.unwritten.has(file ?? ''));
      markSharedSessions(overflow, kept);
      return [...kept, ...overflow]
        .map((session) => ({ session, file: session.file ?? '' }))
        .sort((a, b) => a.session.end_time - b.session.end_time || (a.file < b.file ? -1 : 1))
        .map(({ session }) => session);
    }
  }

  /** The origins of the indexed sessions. This does not list the folder. */
  origins(): SessionOrigin[] {
    const indexed = this.index.origins();
    const overflow = this.index.unwritten.size > 0 ? this.selectOverflow({}, this.inputs.settings()) : [];
    return [...indexed, ...new Set(overflow.map(({ view }) => view.logged))];
  }

  /** The signal of each stored message, with labels applied. */
  signals(): Map<string, string> {
    this.update();
    return this.index.signals();
  }
}
