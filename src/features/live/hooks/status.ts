import { existsSync } from 'node:fs';
import { digest } from '../../../base/digest.ts';
import { projectSettingsFile, userSettingsFile } from '../../../config/locations.ts';
import { startJobs } from '../../../scan/start-jobs.ts';
import type { Profile } from '../../../scoring/profile.ts';
import type { RateLimitReading } from '../../../session/metadata.ts';
import type { Environment } from '../../../sources/format.ts';
import { treeFingerprint } from '../../../store/fingerprint.ts';
import type { HookFolder, StateFile } from '../../../store/hook-folder.ts';
import type { Risk } from '../compute/risk.ts';
import { type HookContext, requireField, sizeOfTranscript } from './context.ts';
import { corpusFingerprint } from './pattern-list.ts';

export const STATUS_LINE = 'statusline';

/** Claude Code does not wait for its status line, so a transcript this short is worth the moment that it takes. */
const MAX_BYTES_TO_WAIT_FOR = 2 << 20;
/** A longer one is scored at most once in this time for each of its bytes, which keeps a sixth of a core busy. */
const PAUSE_MS_PER_BYTE = 0.0005;

export type StatusLineScore =
  | { state: 'scored'; fitness: number | null; target: number; profile: Profile; risk: Risk }
  | { state: 'no_task' | 'trouble' };

export type StatusLineState = (StatusLineScore | { state: 'scoring' }) & { isBehind?: boolean };

export function statusFile(
  folder: HookFolder,
  transcript: string,
): StateFile<{ stamp: string; standing: StatusLineScore }> {
  return folder.sessionState(transcript, 'status');
}

/** Changes with the transcript, its sub-agents' logs, the settings and the labels. */
export function statusFingerprint(transcript: string, cwd: string, env: Environment): string {
  const paths = [
    transcript,
    transcript.replace(/\.jsonl$/, '/subagents'),
    userSettingsFile(env),
    projectSettingsFile(cwd),
  ];
  const variables = Object.entries(env).filter(([name]) => name.startsWith('OBS_'));
  return digest(
    ...paths.map((path) => path && treeFingerprint(path)),
    corpusFingerprint(env),
    JSON.stringify(variables),
  );
}

/** An idle session is told its last figures again and again, and use never falls within one window. */
function saveLimits(reported: RateLimitReading[], folder: HookFolder): void {
  if (reported.length === 0) return;
  const { readings = [] } = folder.limits().read();
  const isSame = (a: RateLimitReading, b: RateLimitReading): boolean => a.name === b.name && a.minutes === b.minutes;
  const newer = reported.filter((reading) => {
    const earlier = readings.find((each) => isSame(each, reading));
    return (
      !earlier || ((reading.resetTime ?? 0) - (earlier.resetTime ?? 0) || reading.usedPercent - earlier.usedPercent) > 0
    );
  });
  if (newer.length === 0) return;
  const others = readings.filter((each) => !newer.some((reading) => isSame(each, reading)));
  folder.limits().write({ readings: [...others, ...newer.map((reading) => ({ ...reading, time: Date.now() }))] });
}

/** The last score of the session. It has a new one made where that is out of date. */
export async function statusLineState({ payload, folder, env }: HookContext): Promise<StatusLineState> {
  saveLimits(payload.limits, folder);
  const transcript = requireField(payload.transcript, 'transcript_path');
  if (!existsSync(transcript)) return { state: 'no_task' };
  const size = sizeOfTranscript(transcript);
  const [note, stamp] = [statusFile(folder, transcript), statusFingerprint(transcript, payload.cwd, env)];
  const earlier = note.read();
  if (earlier.stamp === stamp && earlier.standing) return earlier.standing;

  const shouldWait = size <= MAX_BYTES_TO_WAIT_FOR;
  const started = folder.sessionState<{ at: number }>(transcript, 'status started');
  if (shouldWait || Math.abs(Date.now() - (started.read().at ?? 0)) >= PAUSE_MS_PER_BYTE * size) {
    started.write({ at: Date.now() });
    await startJobs({ during: STATUS_LINE, cwd: payload.cwd, status: transcript }, shouldWait, env);
  }
  const latest = note.read();
  return latest.standing ? { ...latest.standing, isBehind: latest.stamp !== stamp } : { state: 'scoring' };
}
