import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FileProblem } from '../base/errors.ts';
import { userDatabasePath } from '../config/locations.ts';
import { PRIVATE_FOLDER_MODE, restrictMode } from '../config/write-file.ts';
import { sessionKeysOf } from '../metrics/file.ts';
import {
  identifyingHashes,
  isForgottenSession,
  type SessionIdentity,
  withoutForgotten,
} from '../metrics/forgotten-text.ts';
import { findIdChanges } from '../metrics/id-changes.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { BoundaryTable } from './boundary-table.ts';
import { type CacheDatabase, openCache } from './cache-database.ts';
import { withFailureTables } from './failure-corpus.ts';
import { fileFingerprint } from './fingerprint.ts';
import { LabelTable } from './label-table.ts';
import { MetricsFolder, readMetricsFile, type SaveResult } from './metrics-folder.ts';
import { moveUserData } from './move-user-data.ts';
import { ScanCache } from './scans.ts';
import { SessionIndex, type StoredOutline, type StoredSession } from './session-index.ts';
import { upgradeEntryIds } from './upgrade-entry-ids.ts';
import { setSessionForgotten } from './user-database.ts';

/** The data folder. Its metrics files are the source of truth. */
export class Store {
  readonly folder: string;
  readonly cache: CacheDatabase;
  readonly metrics: MetricsFolder;
  readonly labels: LabelTable;
  readonly boundaries: BoundaryTable;
  readonly scans: ScanCache;
  readonly index: SessionIndex;
  /** The transcript path of each session that this run tried to save, by session key. */
  readonly savedTranscripts: Map<string, string> = new Map();
  /** Set when a metrics file with forgotten text is found, such as one from a backup or another machine. */
  hasForgottenFiles: boolean = false;
  private lastRead: { fingerprint: string; ids: Set<string> } | null = null;
  private firstRead: Set<string> | null = null;
  private hasCurrentEntryIds: boolean = false;

  /** A missing data folder is created only if `create` is set. */
  constructor(folder: string, create: boolean) {
    this.folder = folder;
    this.cache = openCache(folder, create);
    this.metrics = new MetricsFolder(join(folder, 'metrics'), true);
    // The folder may have been created or copied in with looser permissions.
    restrictMode(this.metrics.path, PRIVATE_FOLDER_MODE);
    this.labels = new LabelTable(folder);
    this.boundaries = new BoundaryTable(folder);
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

  /**
   * Hashes of forgotten sessions, their parts and forgotten entries. Reloaded on change, because another process can
   * add more.
   */
  forgottenHashes(): ReadonlySet<string> {
    const path = userDatabasePath(this.folder);
    const fingerprint = existsSync(path) ? fileFingerprint([path]) : '';
    if (this.lastRead?.fingerprint !== fingerprint)
      this.lastRead = {
        fingerprint,
        ids: withFailureTables(this.folder, 'read', (corpus) => corpus.forgottenHashes()),
      };
    this.firstRead ??= this.lastRead.ids;
    return this.lastRead.ids;
  }

  /**
   * Hashes that were forgotten after this run first read the list. Files saved by this run may still contain their
   * text.
   */
  newlyForgottenHashes(): Set<string> {
    this.lastRead = null;
    return new Set([...this.forgottenHashes()].filter((id) => !this.firstRead?.has(id)));
  }

  /** Call this before a metrics file is replaced, and before failure entries are added. */
  upgradeEntryIds(): void {
    if (!this.hasCurrentEntryIds && upgradeEntryIds(this.folder, this.metrics)) this.lastRead = null;
    this.hasCurrentEntryIds = true;
  }

  isForgotten(session: SessionIdentity): boolean {
    return isForgottenSession(session, this.forgottenHashes());
  }

  /** Marks one session as forgotten, or unmarks it. `versions` must all belong to that session. */
  setForgotten(versions: SessionSummary[], isForgotten: boolean): void {
    this.forgottenHashes();
    setSessionForgotten(this.folder, versions[0]?.session_key ?? '', versions.flatMap(identifyingHashes), isForgotten);
    this.lastRead = null;
    // Earlier scans skipped the transcript because it was forgotten, so it must be scanned again.
    if (!isForgotten) this.scans.invalidate(null);
  }

  withoutForgotten(metrics: SessionMetrics): SessionMetrics {
    return withoutForgotten(metrics, this.forgottenHashes());
  }

  /** Writes and indexes the metrics file. Returns null, and saves nothing, if the session is forgotten. */
  save(metrics: SessionMetrics, bytes?: Uint8Array): SaveResult | null {
    this.upgradeEntryIds();
    const forgotten = this.forgottenHashes();
    this.savedTranscripts.set(metrics.session_key, metrics.source);
    // The session may have continued since it was forgotten. Record its new parts, so that copies lose that text too.
    const isMarked = sessionKeysOf(metrics).some((key) => forgotten.has(key));
    if (isMarked && ![metrics.session_key, ...identifyingHashes(metrics)].every((id) => forgotten.has(id)))
      this.setForgotten([metrics], true);
    if (isForgottenSession(metrics, forgotten)) return null;
    const kept = withoutForgotten(metrics, forgotten);
    const saved = this.metrics.save(kept, kept === metrics ? bytes : undefined);
    for (const file of saved.removed) this.index.drop(file);
    if (saved.fingerprint !== null) this.index.put(saved.file, saved.fingerprint, saved.metrics);
    const changes = saved.replaced.flatMap((earlier) => findIdChanges(earlier, saved.metrics) ?? []);
    if (changes.length === 0) return saved;
    for (const each of changes) moveUserData(this.folder, each);
    this.lastRead = null;
    // A forgotten message may have had another id.
    return this.forgottenHashes().size > forgotten.size ? this.save(metrics) : saved;
  }

  /** Outlines of the stored sessions, except forgotten ones, whose files a killed process may have left. */
  outlines(problems: FileProblem[] = []): StoredOutline[] {
    const forgotten = this.forgottenHashes();
    const all = this.index.outlines(problems);
    const kept = all.filter(({ key }) => !forgotten.has(key));
    this.hasForgottenFiles ||= kept.length < all.length;
    return kept;
  }

  sessions(problems: FileProblem[] = []): StoredSession[] {
    return this.index.sessions(this.outlines(problems), problems);
  }
}
