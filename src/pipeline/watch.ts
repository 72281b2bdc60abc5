import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { coverageNotes } from '../analysis/notes.ts';
import { causeOf, UserError } from '../base/errors.ts';
import { type News, type Score, scoreOf } from '../live/feed.ts';
import type { Snapshot } from '../live/snapshot.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import { liveTranscript } from '../sources/live-transcript.ts';
import { defaultLogPlaces } from '../sources/registry.ts';
import { Follower } from './follower.ts';
import { type RecentSession, recentSessions } from './recent-sessions.ts';
import { nameOf } from './record.ts';
import { NO_ANSWER } from './score-many.ts';
import { SessionLookout, type Successor } from './session-lookout.ts';
import { type CommonOptions, type Workspace, withWorkspace } from './workspace.ts';

/** Change notices fail silently on network and container mounts, and asking for a file's size costs next to nothing. */
const LOOKS_EVERY_MS = 100;

type Happening =
  | News
  | { event: 'session'; source: string; project: string | null; agent: string; target: number }
  | { event: 'recent'; sessions: RecentSession[] }
  | { event: 'trouble'; source: string; message: string }
  | ({ event: 'end'; notes: string[] } & Score);

/** `past` marks what the log already held when it was opened. */
export type WatchEvent = Happening & { session_id: string | null; past?: true };

export interface WatchState {
  /** Null while there is no session to follow. */
  source: string | null;
  snapshot: Snapshot | null;
  target: number;
  recent: RecentSession[] | null;
  /** Why the transcript cannot be read just now. */
  trouble: string | null;
}

export interface WatchOptions extends CommonOptions {
  /** False leaves transcript text out. */
  text?: boolean;
  /** Ends the watch, after a last look. */
  signal: AbortSignal;
  onUpdate(events: WatchEvent[], state: WatchState): void;
}

class Watch {
  readonly state: WatchState;
  follower: Follower | null = null;
  private readonly workspace: Workspace;
  private readonly options: WatchOptions;
  private readonly followers: Map<string, Follower> = new Map();
  private sessionId: string | null = null;
  private isPast: boolean = false;

  constructor(workspace: Workspace, options: WatchOptions) {
    this.workspace = workspace;
    this.options = options;
    this.state = { source: null, snapshot: null, target: workspace.settings.target, recent: null, trouble: null };
  }

  async follow({ transcript, isNew }: Successor): Promise<void> {
    await this.end();
    const name = nameOf(transcript);
    this.follower = this.followers.get(name) ?? new Follower(transcript, this.workspace);
    this.followers.set(name, this.follower);
    [this.sessionId, this.isPast] = [null, !isNew];
    Object.assign(this.state, { source: transcript.path, snapshot: null, recent: null, trouble: null });
  }

  async look(isLast: boolean = false): Promise<void> {
    const { follower, state, isPast } = this;
    if (!follower) return;
    this.isPast = false;
    const shown = state.snapshot;
    let happenings: Happening[] = [];
    try {
      happenings = await follower.look(Date.now(), isLast);
      if (follower.snapshot) state.trouble = null;
    } catch (error) {
      const message = causeOf(error);
      if (message !== state.trouble) happenings = [{ event: 'trouble', source: follower.path, message }];
      state.trouble = message;
    }
    state.snapshot = follower.snapshot;
    if (state.snapshot && state.snapshot.metrics.session_id !== this.sessionId) {
      const { session_id, source, project, agent } = state.snapshot.metrics;
      this.sessionId = session_id;
      happenings.unshift({ event: 'session', source, project, agent, target: state.target });
    }
    if (happenings.length > 0 || state.snapshot !== shown) this.tell(happenings, isPast);
  }

  async addRecent(places: () => string[], anyProject: boolean): Promise<void> {
    const { snapshot, recent, source } = this.state;
    if (!snapshot || recent || source === null) return;
    this.state.recent = [];
    try {
      const sessions = await recentSessions(snapshot.metrics, places(), anyProject, this.workspace);
      if (this.state.source !== source) return;
      this.state.recent = sessions;
      this.tell([{ event: 'recent', sessions }]);
    } catch (error) {
      this.workspace.warn(`the recent sessions were left out: ${causeOf(error)}`);
    }
  }

  async end(): Promise<void> {
    await this.look(true);
    const { snapshot } = this.state;
    // Earlier, a note of a malformed line may be about one that is only half written.
    if (snapshot) this.tell([{ event: 'end', ...scoreOf(snapshot), notes: coverageNotes([snapshot.metrics]) }]);
    this.follower?.letGo();
  }

  tell(happenings: Happening[], isPast: boolean = false): void {
    const session_id = this.state.snapshot?.metrics.session_id ?? this.sessionId;
    const events = happenings.map((each) => ({ ...each, session_id, ...(isPast && { past: true as const }) }));
    this.options.onUpdate(events, this.state);
  }
}

function checkIsTranscript(path: string): void {
  try {
    liveTranscript(path);
  } catch (error) {
    throw new UserError(`${path}: ${causeOf(error)}`);
  }
}

/**
 * Follows the transcript at a path, or else the newest session in a folder or of this project, until the signal ends it.
 * Nothing is stored.
 */
export function watchSession(path: string | undefined, options: WatchOptions): Promise<WatchState> {
  return withWorkspace(options, 'read', async (workspace) => {
    const named = path === undefined ? null : resolve(workspace.cwd, path);
    const file = named !== null && !statSync(named).isDirectory() ? named : null;
    const places = (): string[] => (named === null ? defaultLogPlaces(workspace.env) : file ? [] : [named]);
    if (file) checkIsTranscript(file);
    const lookout = file ? null : new SessionLookout(places, named !== null, workspace);
    const view: Workspace['view'] = (session) => withoutText(workspace.view(session));
    const watch = new Watch(options.text === false ? { ...workspace, view } : workspace, options);
    const first = file ? { transcript: { path: file }, isNew: false } : await lookout?.first();
    if (first) await watch.follow(first);
    await watch.look();
    if (!watch.state.snapshot) watch.tell([]);

    // Older sessions are scored between looks, so that they hold nothing up.
    const background = [watch.addRecent(places, named !== null)];
    for (let isLast = options.signal.aborted; !isLast; ) {
      await sleep(LOOKS_EVERY_MS);
      isLast = options.signal.aborted;
      const next = await lookout?.next(watch.follower, Date.now(), isLast);
      if (next) await watch.follow(next);
      await watch.look();
      if (watch.state.recent === null && watch.state.snapshot) background.push(watch.addRecent(places, named !== null));
    }
    await Promise.all(background);
    await watch.end();
    return watch.state;
  });
}

/** Why a watch ended with nothing to show. */
export function nothingToShow({ source, trouble }: WatchState): string {
  return source === null
    ? 'no session to follow in this project; give the path of a transcript'
    : `${source}: ${trouble ?? NO_ANSWER}`;
}
