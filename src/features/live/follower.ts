import { statSync } from 'node:fs';
import { analyseTranscript, type LiveCache } from '../../scan/score-transcript.ts';
import { ScoringCache } from '../../scan/scoring-cache.ts';
import type { Transcript } from '../../sources/format.ts';
import { createGrowingTranscriptReader } from '../../sources/growing-transcript.ts';
import { findLiveTranscript } from '../../sources/live-transcript.ts';
import { treeFingerprint } from '../../store/fingerprint.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { EventFeed, type FeedEvent, type LogState } from './compute/feed.ts';
import { buildSnapshot, type Snapshot } from './compute/snapshot.ts';

/** How long a log must be unchanged before its last message counts as the final reply. */
const IDLE_MS_BY_REPLY_STATE = { closed: 1000, open: 5000 };
const MIN_SEARCH_INTERVAL_MS = 500;

function createLiveCache(): LiveCache {
  return { read: createGrowingTranscriptReader(), scores: new ScoringCache() };
}

export async function readSnapshot(
  transcript: Transcript,
  workspace: Workspace,
  cache?: LiveCache,
): Promise<Snapshot | null> {
  const analysis = await analyseTranscript({ ...transcript, intent: workspace.intent }, () => workspace.engine, cache);
  return analysis && buildSnapshot(analysis, workspace.view(workspace.store.withoutForgotten(analysis.metrics)));
}

/** Follows a live session. It runs the same stages as `obs score`, and reuses their results for unchanged turns. */
export class SessionFollower {
  readonly path: string;
  snapshot: Snapshot | null = null;
  private readonly partId: string | undefined;
  private readonly workspace: Workspace;
  private feed: EventFeed = new EventFeed();
  private cache: LiveCache = createLiveCache();
  private transcript: Transcript | null = null;
  /**
   * The session id and the first response's id. Resuming changes the first, and trimming the log changes the second.
   */
  private identity: (string | undefined)[] = [];
  private fingerprint: string = '';
  private changedAt: number = 0;
  private searchedAt: number = 0;
  private state: LogState = 'growing';

  constructor({ path, part }: Pick<Transcript, 'path' | 'part'>, workspace: Workspace) {
    this.path = path;
    this.partId = part?.id;
    this.workspace = workspace;
  }

  private get paths(): string[] {
    return [this.path, ...(this.transcript?.relatedFiles ?? [])];
  }

  modifiedTime(): number {
    return Math.max(...this.paths.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0));
  }

  mayHoldOtherSessions(path: string): boolean {
    return this.partId !== undefined || !this.paths.includes(path);
  }

  /** Frees the parsed records and their scores, but remembers which events were already reported. */
  releaseMemory(): void {
    this.cache = createLiveCache();
    [this.snapshot, this.fingerprint] = [null, ''];
  }

  /** Returns the events since the previous poll. The last poll also flushes pending events. */
  async poll(now: number, isLast: boolean): Promise<FeedEvent[]> {
    const isFirst = this.fingerprint === '';
    const hasGrown = this.detectChange(now);
    if (!this.transcript && !hasGrown) return [];
    // A sub-agent's log appears soon after its parent's last line, so back off the search while the session is idle.
    const pause = Math.max(MIN_SEARCH_INTERVAL_MS, this.searchedAt - this.changedAt);
    const shouldSearch = !this.transcript || isLast || now - this.searchedAt >= pause;
    if (shouldSearch) {
      this.searchedAt = now;
      this.transcript = null;
      this.transcript = findLiveTranscript(this.path, this.partId);
    }
    const hasChanged = (shouldSearch && this.detectChange(now)) || hasGrown;
    if (hasChanged) await this.rescore();
    if (isFirst) this.changedAt = Math.min(now, this.modifiedTime());

    const { snapshot, state: before } = this;
    const isIdle = now - this.changedAt >= IDLE_MS_BY_REPLY_STATE[snapshot?.isReplyOpen ? 'open' : 'closed'];
    this.state = isLast ? 'ended' : isIdle ? 'idle' : 'growing';
    return snapshot && (hasChanged || this.state !== before) ? this.feed.takeNewEvents(snapshot, this.state) : [];
  }

  private detectChange(now: number): boolean {
    const earlier = this.fingerprint;
    this.fingerprint = this.paths.map(treeFingerprint).join();
    if (this.fingerprint === earlier) return false;
    // Drop the outdated score now, so it is not shown if the file then cannot be read.
    [this.changedAt, this.snapshot] = [now, null];
    return true;
  }

  private async rescore(): Promise<void> {
    if (!this.transcript) return;
    this.snapshot = await readSnapshot(this.transcript, this.workspace, this.cache);
    if (!this.snapshot) return;
    const { session_id, task_metrics } = this.snapshot.metrics;
    const identity = [session_id, task_metrics[0]?.responses[0]?.id];
    if (identity.every((id, at) => id !== this.identity[at])) this.feed = new EventFeed();
    this.identity = identity;
  }
}
