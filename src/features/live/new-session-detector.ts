import { dirname } from 'node:path';
import { clamp } from '../../base/numbers.ts';
import { scoreNewestSessions } from '../../scan/newest.ts';
import { transcriptKey } from '../../scan/store-scored.ts';
import { discover } from '../../sources/discover.ts';
import type { Transcript } from '../../sources/format.ts';
import { fingerprintsUnder } from '../../store/fingerprint.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { SessionFollower } from './follower.ts';

/** The maximum fraction of time to spend listing folders. */
const MAX_LISTING_TIME_FRACTION = 0.001;
const MIN_PAUSE_MS = { near: 500, far: 2000 };
const MAX_PAUSE_MS = 15_000;
/** With concurrent sessions, switch back to an earlier one only after the current one has been idle this long. */
const SWITCH_BACK_IDLE_MS = 60_000;

export interface NextSession {
  transcript: Pick<Transcript, 'path' | 'part'>;
  /** True if the file did not exist when the watch started. */
  isNew: boolean;
}

/** Detects when the user starts or switches to another session. */
export class NewSessionDetector {
  private readonly logPaths: () => string[];
  private readonly anyProject: boolean;
  private readonly workspace: Workspace;
  private readonly fingerprints: Map<string, string>;
  private readonly oldFiles: Set<string>;
  private readonly followed: Set<string> = new Set();
  /** `near` is the current session's folder. It is small, so it is listed more often than all the folders (`far`). */
  private readonly nextListingAt: Record<'near' | 'far', number> = { near: 0, far: 0 };

  constructor(logPaths: () => string[], anyProject: boolean, workspace: Workspace) {
    this.logPaths = logPaths;
    this.anyProject = anyProject;
    this.workspace = workspace;
    this.fingerprints = new Map(logPaths().flatMap(fingerprintsUnder));
    this.oldFiles = new Set(this.fingerprints.keys());
  }

  async findFirstSession(): Promise<NextSession | null> {
    return this.pickSessionToFollow(discover(this.logPaths()).transcripts, null);
  }

  async findNextSession(current: SessionFollower | null, now: number, isLast: boolean): Promise<NextSession | null> {
    if (isLast) this.nextListingAt.far = 0;
    const changed = [
      ...this.listChangedFiles('near', () => (current ? [dirname(current.path)] : this.logPaths()), now),
      ...this.listChangedFiles('far', this.logPaths, now),
    ].filter((path) => current?.mayHoldOtherSessions(path) ?? true);
    if (changed.length === 0) return null;
    const isIdle = now - (current?.modifiedTime() ?? 0) >= SWITCH_BACK_IDLE_MS;
    const candidates = discover(changed).transcripts.filter(
      (each) => isIdle || !this.followed.has(transcriptKey(each)),
    );
    return this.pickSessionToFollow(candidates, current);
  }

  private listChangedFiles(scope: 'near' | 'far', folders: () => string[], now: number): string[] {
    if (now < this.nextListingAt[scope]) return [];
    const started = performance.now();
    const changed = folders()
      .flatMap(fingerprintsUnder)
      .filter(([path, fingerprint]) => this.fingerprints.get(path) !== fingerprint);
    for (const [path, fingerprint] of changed) this.fingerprints.set(path, fingerprint);
    this.nextListingAt[scope] =
      now + clamp((performance.now() - started) / MAX_LISTING_TIME_FRACTION, MIN_PAUSE_MS[scope], MAX_PAUSE_MS);
    // SQLite writes new rows to a `-wal` file, so map that back to the database.
    return changed.map(([path]) => path.replace(/-wal$/, ''));
  }

  private async pickSessionToFollow(
    transcripts: Transcript[],
    current: SessionFollower | null,
  ): Promise<NextSession | null> {
    const [newest] = await scoreNewestSessions(transcripts, 1, this.anyProject, this.workspace, []);
    if (!newest) return null;
    const { transcript, metrics } = newest;
    const isNew = !this.oldFiles.has(transcript.path) && !this.followed.has(transcriptKey(transcript));
    // An old session's file also changes when the agent adds a title, so compare end times.
    if (!isNew && metrics.ended_at <= (current?.snapshot?.metrics.ended_at ?? '')) return null;
    this.followed.add(transcriptKey(transcript));
    return { transcript, isNew };
  }
}
