import { constants, setPriority } from 'node:os';
import { causeOf, UserError } from '../../base/errors.ts';
import { dataFolder } from '../../config/locations.ts';
import { isRunning } from '../../config/write-file.ts';
import { knownPatterns } from '../../live/known-patterns.ts';
import type { Environment } from '../../sources/format.ts';
import { liveTranscript } from '../../sources/live-transcript.ts';
import { type Ended, HookFolder } from '../../store/hook-folder.ts';
import { visitCorpus } from '../corpus.ts';
import { findSessions } from '../find-sessions.ts';
import { snapshotOfTranscript } from '../follower.ts';
import { scoreInTurn } from '../score.ts';
import { NO_ANSWER } from '../score-many.ts';
import { type CommonOptions, withWorkspace } from '../workspace.ts';
import type { Chores } from './context.ts';
import { corpusStamp, type PatternList } from './pattern-list.ts';
import { type Standing, statusNote, statusStamp } from './status.ts';

/** After this long, the process id of a scan that was killed may be another program's. */
const LONGEST_SCAN_MS = 3_600_000;

/** Trouble with the settings or the store throws, and leaves the session for a later run. A bad transcript does not. */
async function scoreEnded({ path, cwd }: Ended, folder: HookFolder, options: CommonOptions): Promise<void> {
  const { errors } = await scoreInTurn([path], { ...options, cwd, onWarning: undefined }, () => {});
  folder.ended(path).remove();
  const [problem] = errors.filter(({ message }) => message !== NO_ANSWER);
  if (problem) throw new UserError(`${problem.path}: ${problem.message}`);
}

function standingOf(path: string, options: CommonOptions): Promise<Standing> {
  return withWorkspace(options, 'read', async (workspace) => {
    const transcript = liveTranscript(path);
    const snapshot = transcript && (await snapshotOfTranscript(transcript, workspace));
    if (!snapshot) return { state: 'no_task' };
    const { target, profile } = workspace.settings;
    return { state: 'scored', fitness: snapshot.metrics.session_average_fitness, target, profile, risk: snapshot.risk };
  });
}

/** One at a time, on one thread and with no request, since nobody asked for it just now. */
async function scan(folder: HookFolder, options: CommonOptions): Promise<void> {
  const note = folder.backgroundScan();
  const { at = 0, pid } = note.read();
  if (pid && isRunning(pid) && Date.now() - at < LONGEST_SCAN_MS) return;
  note.write({ at: Date.now(), pid: process.pid });
  try {
    setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // It runs at a lower priority already.
  }
  const settings = { embedder: 'builtin', profile: 'calibrated', threads: 1 } as const;
  try {
    await withWorkspace({ ...options, settings, onWarning: undefined }, 'record', (workspace) =>
      findSessions([], { only: () => [] }, workspace),
    );
  } finally {
    note.write({ at: Date.now(), pid: null });
  }
}

/** One that fails is logged, and the others are still done. */
export async function doChores({ during, cwd, ...chores }: Chores, env: Environment): Promise<void> {
  const folder = new HookFolder(dataFolder(env));
  const log = (error: unknown): void => folder.logTrouble(during, causeOf(error));
  const options = { env, cwd, onWarning: log };
  if (chores.status !== undefined) {
    // Stamps are taken first, so that what is written meanwhile counts as new.
    const stamp = statusStamp(chores.status, cwd, env);
    const standing = (await standingOf(chores.status, options).catch(log)) ?? { state: 'trouble' };
    statusNote(folder, chores.status).write({ stamp, standing });
  }
  for (const ended of chores.scoresEnded ? folder.allEnded() : []) await scoreEnded(ended, folder, options).catch(log);
  if (chores.scans) await scan(folder, options).catch(log);
  if (chores.listsPatterns) {
    const stamp = corpusStamp(env);
    await withWorkspace(options, 'read', async (workspace) =>
      visitCorpus(workspace, { access: 'scratch' }, ({ patterns, history }) =>
        folder.patterns<PatternList>().write({ stamp, patterns: knownPatterns(patterns, history) }),
      ),
    ).catch(log);
  }
  folder.removeOld(Date.now());
}
