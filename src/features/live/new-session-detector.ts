import { dirname } from 'node:path';
import { clamp } from '../../base/numbers.ts';
import { newestSessions } from '../../scan/newest.ts';
import { transcriptKey } from '../../scan/store-scored.ts';
import { discover } from '../../sources/discover.ts';
import type { Transcript } from '../../sources/format.ts';
import { fingerprintsUnder } from '../../store/fingerprint.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { SessionFollower } from './follower.ts';

/** Listing folders may take this share of the time. */
const MAX_BUSY_FRACTION = 0.001;
const MIN_PAUSE_MS = { near: 500, far: 2000 };
const MAX_PAUSE_MS = 15_000;
/** Of two sessions that run side by side, one is followed until it has been silent this long. */
const IDLE_MS = 60_000;

export interface NextSession {
  transcript: Pick<Transcript, 'path' | 'part'>;
  /** Its file was not there when the watch began. */
  isNew: boolean;
}

/** Notices when the work moves to another session. */
export class NewSessionDetector {
  private readonly places: () => string[];
  private readonly anyProject: boolean;
  private readonly workspace: Workspace;
  private readonly fingerprints: Map<string, string>;
  private readonly oldFiles: Set<string>;
  private readonly followed: Set<string> = new Set();
  /** The followed session's own folder is small, and can be listed more often than all of them. */
  private readonly nextListingAt: Record<'near' | 'far', number> = { near: 0, far: 0 };

  constructor(logPaths: () => string[], anyProject: boolean, workspace: Workspace) {
    this.places = logPaths;
    this.anyProject = anyProject;
    this.workspace = workspace;
    this.fingerprints = new Map(logPaths().flatMap(fingerprintsUnder));
    this.oldFiles = new Set(this.fingerprints.keys());
  }

  async first(): Promise<NextSession | null> {
    return this.newestOf(discover(this.places()).transcripts, null);
  }

  async next(current: SessionFollower | null, now: number, isLast: boolean): Promise<NextSession | null> {
    if (isLast) this.nextListingAt.far = 0;
    const changed = [
      ...this.changedIn('near', () => (current ? [dirname(current.path)] : this.places()), now),
      ...this.changedIn('far', this.places, now),
    ].filter((path) => current?.mayHoldOtherSessions(path) ?? true);
    if (changed.length === 0) return null;
    const isIdle = now - (current?.modifiedTime() ?? 0) >= IDLE_MS;
    const candidates = discover(changed).transcripts.filter(
      (each) => isIdle || !this.followed.has(transcriptKey(each)),
    );
    return this.newestOf(candidates, current);
  }

  private changedIn(scope: 'near' | 'far', folders: () => string[], now: number): string[] {
    if (now < this.nextListingAt[scope]) return [];
    const started = performance.now();
    const changed = folders()
      .flatMap(fingerprintsUnder)
      .filter(([path, fingerprint]) => this.fingerprints.get(path) !== fingerprint);
    for (const [path, fingerprint] of changed) this.fingerprints.set(path, fingerprint);
    this.nextListingAt[scope] =
      now + clamp((performance.now() - started) / MAX_BUSY_FRACTION, MIN_PAUSE_MS[scope], MAX_PAUSE_MS);
    // A database's newest rows are in a file beside it.
    return changed.map(([path]) => path.replace(/-wal$/, ''));
  }

  private async newestOf(transcripts: Transcript[], current: SessionFollower | null): Promise<NextSession | null> {
    const [newest] = await newestSessions(transcripts, 1, this.anyProject, this.workspace, []);
    if (!newest) return null;
    const { transcript, metrics } = newest;
    const isNew = !this.oldFiles.has(transcript.path) && !this.followed.has(transcriptKey(transcript));
    // An old session's file also changes when it is given a title.
    if (!isNew && metrics.ended_at <= (current?.snapshot?.metrics.ended_at ?? '')) return null;
    this.followed.add(transcriptKey(transcript));
    return { transcript, isNew };
  }
}
