import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FileProblem } from '../base/errors.ts';
import { userDatabasePath } from '../config/locations.ts';
import { PRIVATE_FOLDER, restrictMode } from '../config/write-file.ts';
import {
  identifyingHashes,
  isForgottenSession,
  type SessionIdentity,
  withoutForgotten,
} from '../metrics/forgotten-text.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { type Cache, openCache } from './cache-database.ts';
import { withCorpus } from './failure-corpus.ts';
import { fileFingerprint } from './fingerprint.ts';
import { LabelTable } from './label-table.ts';
import { MetricsFolder, readMetricsFile, type SaveResult } from './metrics-folder.ts';
import { ScanCache } from './scans.ts';
import { SessionIndex, type StoredOutline, type StoredSession } from './session-index.ts';
import { setForgotten } from './user-database.ts';

/** The data folder. Its metrics files are the record. */
export class Store {
  readonly folder: string;
  readonly cache: Cache;
  readonly metrics: MetricsFolder;
  readonly labels: LabelTable;
  readonly scans: ScanCache;
  readonly index: SessionIndex;
  /** The transcripts of the sessions that this run tried to save, by the sessions' keys. */
  readonly savedTranscripts: Map<string, string> = new Map();
  /** Set once a metrics file with forgotten words was found, such as one from a backup or another machine. */
  hasForgottenFiles: boolean = false;
  private lastRead: { stamp: string; ids: Set<string> } | null = null;
  private firstRead: Set<string> | null = null;

  /** Unless `create` is set, a data folder that does not exist is left that way. */
  constructor(folder: string, create: boolean) {
    this.folder = folder;
    this.cache = openCache(folder, create);
    this.metrics = new MetricsFolder(join(folder, 'metrics'), true);
    // The folder may have been made, or its files copied in, with wider modes.
    restrictMode(this.metrics.path, PRIVATE_FOLDER);
    this.labels = new LabelTable(folder);
    this.scans = new ScanCache(this.cache);
    this.index = new SessionIndex(this.cache, this.metrics, this.scans, (path) => {
      const metrics = readMetricsFile(path);
      const kept = this.withoutForgotten(metrics);
      this.hasForgottenFiles ||= kept !== metrics;
      return kept;
    });
  }

  close(): void {
    try {
      this.index.flush();
      this.scans.flush();
    } finally {
      this.cache.close();
    }
  }

  /** Hashes of sessions, of their parts and of entries. Another process can add to them while this one runs. */
  forgotten(): ReadonlySet<string> {
    const path = userDatabasePath(this.folder);
    const stamp = existsSync(path) ? fileFingerprint([path]) : '';
    if (this.lastRead?.stamp !== stamp)
      this.lastRead = { stamp, ids: withCorpus(this.folder, 'read', (corpus) => corpus.forgotten()) };
    this.firstRead ??= this.lastRead.ids;
    return this.lastRead.ids;
  }

  /** What was forgotten after this run first looked, and so may be in what it has saved. */
  newlyForgotten(): Set<string> {
    this.lastRead = null;
    return new Set([...this.forgotten()].filter((id) => !this.firstRead?.has(id)));
  }

  isForgotten(session: SessionIdentity): boolean {
    return isForgottenSession(session, this.forgotten());
  }

  /** The versions are all of one session. */
  setForgotten(versions: SessionSummary[], isForgotten: boolean): void {
    this.forgotten();
    setForgotten(this.folder, versions[0]?.session_key ?? '', versions.flatMap(identifyingHashes), isForgotten);
    this.lastRead = null;
    // The transcript was passed over as forgotten, and now has to be looked at again.
    if (!isForgotten) this.scans.invalidate(null);
  }

  withoutForgotten(metrics: SessionMetrics): SessionMetrics {
    return withoutForgotten(metrics, this.forgotten());
  }

  /** Null for a session that the user had forgotten. */
  save(metrics: SessionMetrics, bytes?: Uint8Array): SaveResult | null {
    const forgotten = this.forgotten();
    this.savedTranscripts.set(metrics.session_key, metrics.source);
    // It may have gone on since, and a copy of that must lose its words too.
    if (forgotten.has(metrics.session_key) && !identifyingHashes(metrics).every((id) => forgotten.has(id)))
      this.setForgotten([metrics], true);
    if (isForgottenSession(metrics, forgotten)) return null;
    const kept = withoutForgotten(metrics, forgotten);
    const saved = this.metrics.save(kept, kept === metrics ? bytes : undefined);
    for (const file of saved.removed) this.index.drop(file);
    if (saved.stamp !== null) this.index.put(saved.file, saved.stamp, saved.metrics);
    return saved;
  }

  /** Forgotten sessions are left out, although a run that was killed may have left their files. */
  outlines(problems: FileProblem[] = []): StoredOutline[] {
    const forgotten = this.forgotten();
    const all = this.index.outlines(problems);
    const kept = all.filter(({ key }) => !forgotten.has(key));
    this.hasForgottenFiles ||= kept.length < all.length;
    return kept;
  }

  sessions(problems: FileProblem[] = []): StoredSession[] {
    return this.index.sessions(this.outlines(problems), problems);
  }
}
