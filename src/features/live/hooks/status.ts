import { existsSync } from 'node:fs';
import { digest } from '../../../base/digest.ts';
import { findProjectSettingsFile, userSettingsFile } from '../../../config/locations.ts';
import type { Spend } from '../../../prices/spend.ts';
import { startBackgroundJobs } from '../../../scan/start-jobs.ts';
import type { Profile } from '../../../scoring/profile.ts';
import type { RateLimitReading } from '../../../session/metadata.ts';
import type { EnvironmentVariables } from '../../../sources/format.ts';
import { treeFingerprint } from '../../../store/fingerprint.ts';
import type { HookFolder, StateFile } from '../../../store/hook-folder.ts';
import type { Risk } from '../compute/risk.ts';
import { type HookContext, requireField, sizeOfTranscript } from './context.ts';
import { userDatabaseFingerprint } from './pattern-list.ts';

export const STATUS_LINE_EVENT = 'statusline';

/** Claude Code does not block on its status line, so a transcript up to this size is scored before replying. */
const MAX_BYTES_TO_WAIT_FOR = 2 << 20;
/** Rescoring a larger transcript may use this share of a core. */
const MAX_CORE_SHARE = 1 / 6;
/** Gives about that share for a typical log, before any run has been timed. */
const MIN_PAUSE_MS_PER_BYTE = 0.0005;

export type StatusLineScore =
  | { state: 'scored'; fitness: number | null; target: number; profile: Profile; risk: Risk; spend?: Spend }
  | { state: 'no_task' | 'error' };

export type StatusLineState = (StatusLineScore | { state: 'scoring' }) & { isStale?: boolean };

export function statusCacheFile(
  folder: HookFolder,
  transcript: string,
): StateFile<{ fingerprint: string; score: StatusLineScore; tookMs: number }> {
  return folder.sessionStateFile(transcript, 'status');
}

/** Changes when the transcript, its sub-agent logs, the settings or the labels change. */
export function statusFingerprint(transcript: string, cwd: string, env: EnvironmentVariables): string {
  const paths = [
    transcript,
    transcript.replace(/\.jsonl$/, '/subagents'),
    userSettingsFile(env),
    findProjectSettingsFile(cwd),
  ];
  const variables = Object.entries(env).filter(([name]) => name.startsWith('OBS_'));
  return digest(
    ...paths.map((path) => path && treeFingerprint(path)),
    userDatabaseFingerprint(env),
    JSON.stringify(variables),
  );
}

/**
 * Idle sessions keep reporting stale figures. Usage never falls within a window, so keep the highest of the latest
 * window.
 */
function saveRateLimits(reported: RateLimitReading[], folder: HookFolder): void {
  if (reported.length === 0) return;
  const { readings = [] } = folder.rateLimitsFile().read();
  const isSame = (a: RateLimitReading, b: RateLimitReading): boolean => a.name === b.name && a.minutes === b.minutes;
  const newer = reported.filter((reading) => {
    const earlier = readings.find((each) => isSame(each, reading));
    return (
      !earlier || ((reading.resetTime ?? 0) - (earlier.resetTime ?? 0) || reading.usedPercent - earlier.usedPercent) > 0
    );
  });
  if (newer.length === 0) return;
  const others = readings.filter((each) => !newer.some((reading) => isSame(each, reading)));
  folder
    .rateLimitsFile()
    .write({ readings: [...others, ...newer.map((reading) => ({ ...reading, time: Date.now() }))] });
}

/** Returns the session's latest score, and starts rescoring if it is out of date. */
export async function refreshStatusLineState({ payload, folder, env }: HookContext): Promise<StatusLineState> {
  saveRateLimits(payload.limits, folder);
  const transcript = requireField(payload.transcript, 'transcript_path');
  if (!existsSync(transcript)) return { state: 'no_task' };
  const size = sizeOfTranscript(transcript);
  const [stateFile, fingerprint] = [
    statusCacheFile(folder, transcript),
    statusFingerprint(transcript, payload.cwd, env),
  ];
  const earlier = stateFile.read();
  if (earlier.fingerprint === fingerprint && earlier.score) return earlier.score;

  const shouldWait = size <= MAX_BYTES_TO_WAIT_FOR;
  const started = folder.sessionStateFile<{ at: number }>(transcript, 'status started');
  const pauseMs = Math.max(MIN_PAUSE_MS_PER_BYTE * size, (earlier.tookMs ?? 0) / MAX_CORE_SHARE);
  if (shouldWait || Math.abs(Date.now() - (started.read().at ?? 0)) >= pauseMs) {
    started.write({ at: Date.now() });
    await startBackgroundJobs({ during: STATUS_LINE_EVENT, cwd: payload.cwd, status: transcript }, shouldWait, env);
  }
  const { score, fingerprint: scoredFingerprint } = stateFile.read();
  const isStale = scoredFingerprint !== fingerprint;
  return !score || (isStale && score.state === 'no_task') ? { state: 'scoring' } : { ...score, isStale };
}
