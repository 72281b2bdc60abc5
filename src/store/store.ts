import { join } from 'node:path';
import type { FileProblem } from '../base/errors.ts';
import { withoutMessages } from '../metrics/forgotten-messages.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { type Cache, openCache } from './cache-database.ts';
import { withCorpus } from './failure-corpus.ts';
import { LabelTable } from './label-table.ts';
import { MetricsFolder, type Saved } from './metrics-folder.ts';
import { Scans } from './scans.ts';
import { SessionIndex, type StoredOutline, type StoredSession } from './session-index.ts';
import { forgottenKeys, setForgotten } from './user-database.ts';

/** The data folder. Its metrics files are the record. */
export class Store {
  readonly folder: string;
  readonly cache: Cache;
  readonly metrics: MetricsFolder;
  readonly labels: LabelTable;
  readonly scans: Scans;
  readonly index: SessionIndex;
  private forgotten: Set<string> | null = null;
  private forgottenEntries: Set<string> | null = null;

  /** Unless `create` is set, a data folder that does not exist is left that way. */
  constructor(folder: string, create: boolean) {
    this.folder = folder;
    this.cache = openCache(folder, create);
    this.metrics = new MetricsFolder(join(folder, 'metrics'));
    this.labels = new LabelTable(folder);
    this.scans = new Scans(this.cache);
    this.index = new SessionIndex(this.cache, this.metrics, this.scans);
  }

  close(): void {
    try {
      this.index.flush();
      this.scans.flush();
    } finally {
      this.cache.close();
    }
  }

  isForgotten(key: SessionSummary['session_key']): boolean {
    this.forgotten ??= forgottenKeys(this.folder);
    return this.forgotten.has(key);
  }

  setForgotten(key: string, isForgotten: boolean): void {
    setForgotten(this.folder, key, isForgotten);
    this.forgotten = null;
    // The transcript was passed over as forgotten, and now has to be looked at again.
    if (!isForgotten) this.scans.undo(null);
  }

  withoutForgotten(metrics: SessionMetrics): SessionMetrics {
    this.forgottenEntries ??= new Set(withCorpus(this.folder, 'read', (corpus) => corpus.forgottenEntries()));
    return withoutMessages(metrics, this.forgottenEntries);
  }

  /** Null for a session that the user had forgotten. */
  save(metrics: SessionMetrics, bytes?: Uint8Array): Saved | null {
    if (this.isForgotten(metrics.session_key)) return null;
    const kept = this.withoutForgotten(metrics);
    const saved = this.metrics.save(kept, kept === metrics ? bytes : undefined);
    for (const file of saved.removed) this.index.drop(file);
    if (saved.stamp !== null) this.index.put(saved.file, saved.stamp, saved.metrics);
    return saved;
  }

  /** Forgotten sessions are left out, although a run that was killed may have left their files. */
  outlines(problems: FileProblem[] = []): StoredOutline[] {
    return this.index.outlines(problems).filter(({ key }) => !this.isForgotten(key));
  }

  sessions(problems: FileProblem[] = []): StoredSession[] {
    return this.index.sessions(this.outlines(problems), problems);
  }
}
