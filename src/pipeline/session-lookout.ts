import { dirname } from 'node:path';
import { clamp } from '../base/numbers.ts';
import { discover } from '../sources/discover.ts';
import type { Transcript } from '../sources/format.ts';
import { stampsUnder } from '../store/stamp.ts';
import type { Follower } from './follower.ts';
import { newestSessions } from './newest.ts';
import { nameOf } from './record.ts';
import type { Workspace } from './workspace.ts';

/** Listing folders may take this share of the time. */
const BUSY_SHARE = 0.001;
const LEAST_PAUSE_MS = { near: 500, far: 2000 };
const LONGEST_PAUSE_MS = 15_000;
/** Of two sessions that run side by side, one is followed until it has been silent this long. */
const SILENCE_MS = 60_000;

export interface Successor {
  transcript: Pick<Transcript, 'path' | 'part'>;
  /** Its file was not there when the watch began. */
  isNew: boolean;
}

/** Notices when the work moves to another session. */
export class SessionLookout {
  private readonly places: () => string[];
  private readonly anyProject: boolean;
  private readonly workspace: Workspace;
  private readonly stamps: Map<string, string>;
  private readonly oldFiles: Set<string>;
  private readonly followed: Set<string> = new Set();
  /** The followed session's own folder is small, and can be listed more often than all of them. */
  private readonly due: Record<'near' | 'far', number> = { near: 0, far: 0 };

  constructor(places: () => string[], anyProject: boolean, workspace: Workspace) {
    this.places = places;
    this.anyProject = anyProject;
    this.workspace = workspace;
    this.stamps = new Map(places().flatMap(stampsUnder));
    this.oldFiles = new Set(this.stamps.keys());
  }

  async first(): Promise<Successor | null> {
    return this.newestOf(discover(this.places()).transcripts, null);
  }

  async next(current: Follower | null, now: number, isLast: boolean): Promise<Successor | null> {
    if (isLast) this.due.far = 0;
    const changed = [
      ...this.changedIn('near', () => (current ? [dirname(current.path)] : this.places()), now),
      ...this.changedIn('far', this.places, now),
    ].filter((path) => current?.mayHoldOthers(path) ?? true);
    if (changed.length === 0) return null;
    const isSilent = now - (current?.writtenAt() ?? 0) >= SILENCE_MS;
    const candidates = discover(changed).transcripts.filter((each) => isSilent || !this.followed.has(nameOf(each)));
    return this.newestOf(candidates, current);
  }

  private changedIn(scope: 'near' | 'far', folders: () => string[], now: number): string[] {
    if (now < this.due[scope]) return [];
    const started = performance.now();
    const changed = folders()
      .flatMap(stampsUnder)
      .filter(([path, stamp]) => this.stamps.get(path) !== stamp);
    for (const [path, stamp] of changed) this.stamps.set(path, stamp);
    this.due[scope] = now + clamp((performance.now() - started) / BUSY_SHARE, LEAST_PAUSE_MS[scope], LONGEST_PAUSE_MS);
    // A database's newest rows are in a file beside it.
    return changed.map(([path]) => path.replace(/-wal$/, ''));
  }

  private async newestOf(transcripts: Transcript[], current: Follower | null): Promise<Successor | null> {
    const [newest] = await newestSessions(transcripts, 1, this.anyProject, this.workspace, []);
    if (!newest) return null;
    const { transcript, metrics } = newest;
    const isNew = !this.oldFiles.has(transcript.path) && !this.followed.has(nameOf(transcript));
    // An old session's file also changes when it is given a title.
    if (!isNew && metrics.ended_at <= (current?.snapshot?.metrics.ended_at ?? '')) return null;
    this.followed.add(nameOf(transcript));
    return { transcript, isNew };
  }
}
