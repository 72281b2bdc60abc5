import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { missingDataNotes } from '../../analysis/notes.ts';
import { errorMessageOf, UserError } from '../../base/errors.ts';
import { withoutText } from '../../metrics/transcript-text.ts';
import { findOtherRecentSessions, type RecentSession } from '../../query/recent-sessions.ts';
import { NO_ANSWER_MESSAGE } from '../../scan/score-many.ts';
import { transcriptKey } from '../../scan/store-scored.ts';
import { findLiveTranscript } from '../../sources/live-transcript.ts';
import { defaultLogPaths } from '../../sources/registry.ts';
import { type CommonOptions, type Workspace, withWorkspace } from '../../workspace/workspace.ts';
import { computeLiveScore, type FeedEvent, type LiveScore } from './compute/feed.ts';
import type { Snapshot } from './compute/snapshot.ts';
import { SessionFollower } from './follower.ts';
import { NewSessionDetector, type NextSession } from './new-session-detector.ts';
import { PollTimer } from './poll-timer.ts';

type WatchEventData =
  | FeedEvent
  | { event: 'session'; source: string; project: string | null; agent: string; target: number }
  | { event: 'recent'; sessions: RecentSession[] }
  | { event: 'trouble'; source: string; message: string }
  | ({ event: 'end'; notes: string[] } & LiveScore);

/** `past` marks events that were already in the log when it was opened. */
export type WatchEvent = WatchEventData & { session_id: string | null; past?: true };

export interface WatchState {
  /** Null while there is no session to follow. */
  source: string | null;
  snapshot: Snapshot | null;
  target: number;
  recent: RecentSession[] | null;
  /** Why the transcript currently cannot be read. */
  trouble: string | null;
}

export interface WatchOptions extends CommonOptions {
  /** False leaves transcript text out. */
  text?: boolean;
  /** Stops the watch after one last poll. */
  signal: AbortSignal;
  onUpdate(events: WatchEvent[], state: WatchState): void;
}

class SessionWatcher {
  readonly state: WatchState;
  follower: SessionFollower | null = null;
  private readonly workspace: Workspace;
  private readonly options: WatchOptions;
  private readonly followers: Map<string, SessionFollower> = new Map();
  private sessionId: string | null = null;
  private isPast: boolean = false;

  constructor(workspace: Workspace, options: WatchOptions) {
    this.workspace = workspace;
    this.options = options;
    this.state = { source: null, snapshot: null, target: workspace.settings.target, recent: null, trouble: null };
  }

  async follow({ transcript, isNew }: NextSession): Promise<void> {
    await this.stopFollowing();
    const name = transcriptKey(transcript);
    this.follower = this.followers.get(name) ?? new SessionFollower(transcript, this.workspace);
    this.followers.set(name, this.follower);
    [this.sessionId, this.isPast] = [null, !isNew];
    Object.assign(this.state, { source: transcript.path, snapshot: null, recent: null, trouble: null });
  }

  async poll(isLast: boolean = false): Promise<void> {
    const { follower, state, isPast } = this;
    if (!follower) return;
    this.isPast = false;
    const shown = state.snapshot;
    let updates: WatchEventData[] = [];
    try {
      updates = await follower.poll(Date.now(), isLast);
      if (follower.snapshot) state.trouble = null;
    } catch (error) {
      const message = errorMessageOf(error);
      if (message !== state.trouble) updates = [{ event: 'trouble', source: follower.path, message }];
      state.trouble = message;
    }
    state.snapshot = follower.snapshot;
    if (state.snapshot && state.snapshot.metrics.session_id !== this.sessionId) {
      const { session_id, source, project, agent } = state.snapshot.metrics;
      this.sessionId = session_id;
      updates.unshift({ event: 'session', source, project, agent, target: state.target });
    }
    if (updates.length > 0 || state.snapshot !== shown) this.emit(updates, isPast);
  }

  async loadRecentSessions(logPaths: () => string[], anyProject: boolean): Promise<void> {
    const { snapshot, recent, source } = this.state;
    if (!snapshot || recent || source === null) return;
    this.state.recent = [];
    try {
      const sessions = await findOtherRecentSessions(snapshot.metrics, logPaths(), anyProject, this.workspace);
      if (this.state.source !== source) return;
      this.state.recent = sessions;
      this.emit([{ event: 'recent', sessions }]);
    } catch (error) {
      this.workspace.warn(`the recent sessions were left out: ${errorMessageOf(error)}`);
    }
  }

  async stopFollowing(): Promise<void> {
    await this.poll(true);
    const { snapshot } = this.state;
    // Report notes only at the end: before that, a malformed line may just be partly written.
    if (snapshot)
      this.emit([{ event: 'end', ...computeLiveScore(snapshot), notes: missingDataNotes([snapshot.metrics]) }]);
    this.follower?.releaseMemory();
  }

  emit(updates: WatchEventData[], isPast: boolean = false): void {
    const session_id = this.state.snapshot?.metrics.session_id ?? this.sessionId;
    const events = updates.map((each) => ({ ...each, session_id, ...(isPast && { past: true as const }) }));
    this.options.onUpdate(events, this.state);
  }
}

function checkIsTranscript(path: string): void {
  try {
    findLiveTranscript(path);
  } catch (error) {
    throw new UserError(`${path}: ${errorMessageOf(error)}`);
  }
}

/**
 * Follows the transcript at `path`, or the newest session in that folder or the current project, until the signal
 * aborts. Stores nothing.
 */
export function watchSession(path: string | undefined, options: WatchOptions): Promise<WatchState> {
  return withWorkspace(options, 'read', async (workspace) => {
    const named = path === undefined ? null : resolve(workspace.cwd, path);
    const file = named !== null && !statSync(named).isDirectory() ? named : null;
    const logPaths = (): string[] => (named === null ? defaultLogPaths(workspace.env) : file ? [] : [named]);
    if (file) checkIsTranscript(file);
    const detector = file ? null : new NewSessionDetector(logPaths, named !== null, workspace);
    const view: Workspace['view'] = (session) => withoutText(workspace.view(session));
    const watch = new SessionWatcher(options.text === false ? { ...workspace, view } : workspace, options);
    const first = file ? { transcript: { path: file }, isNew: false } : await detector?.findFirstSession();
    if (first) await watch.follow(first);
    await watch.poll();
    if (!watch.state.snapshot) watch.emit([]);

    // Score older sessions between polls, so that they do not delay updates.
    const background = [watch.loadRecentSessions(logPaths, named !== null)];
    const timer = new PollTimer();
    try {
      for (let isLast = options.signal.aborted; !isLast; ) {
        await timer.waitForNextPoll(watch.follower?.path);
        isLast = options.signal.aborted;
        const next = await detector?.findNextSession(watch.follower, Date.now(), isLast);
        if (next) await watch.follow(next);
        await watch.poll();
        if (watch.state.recent === null && watch.state.snapshot)
          background.push(watch.loadRecentSessions(logPaths, named !== null));
      }
    } finally {
      timer.close();
    }
    await Promise.all(background);
    await watch.stopFollowing();
    return watch.state;
  });
}

/** Explains why a watch ended without a score. */
export function emptyWatchMessage({ source, trouble }: WatchState): string {
  return source === null
    ? 'no session to follow in this project; give the path of a transcript'
    : `${source}: ${trouble ?? NO_ANSWER_MESSAGE}`;
}
