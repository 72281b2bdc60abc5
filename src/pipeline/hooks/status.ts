import { existsSync } from 'node:fs';
import { digest } from '../../base/digest.ts';
import { projectSettingsFile, userSettingsFile } from '../../config/locations.ts';
import type { Risk } from '../../live/risk.ts';
import type { Profile } from '../../scoring/profile.ts';
import type { LimitReading } from '../../session/side-facts.ts';
import type { Environment } from '../../sources/format.ts';
import type { HookFolder, Note } from '../../store/hook-folder.ts';
import { treeStamp } from '../../store/stamp.ts';
import { type HookContext, handOver, required, sizeOfTranscript } from './context.ts';
import { corpusStamp } from './pattern-list.ts';

export const STATUS_LINE = 'statusline';

/** Claude Code does not wait for its status line, so a transcript this short is worth the moment that it takes. */
const MOST_BYTES_WAITED_FOR = 2 << 20;
/** A longer one is scored at most once in this time for each of its bytes, which keeps a sixth of a core busy. */
const PAUSE_MS_A_BYTE = 0.0005;

export type Standing =
  | { state: 'scored'; fitness: number | null; target: number; profile: Profile; risk: Risk }
  | { state: 'no_task' | 'trouble' };

export type Status = (Standing | { state: 'scoring' }) & { isBehind?: boolean };

export function statusNote(folder: HookFolder, transcript: string): Note<{ stamp: string; standing: Standing }> {
  return folder.note(transcript, 'status');
}

/** Changes with the transcript, its sub-agents' logs, the settings and the labels. */
export function statusStamp(transcript: string, cwd: string, env: Environment): string {
  const paths = [
    transcript,
    transcript.replace(/\.jsonl$/, '/subagents'),
    userSettingsFile(env),
    projectSettingsFile(cwd),
  ];
  const variables = Object.entries(env).filter(([name]) => name.startsWith('OBS_'));
  return digest(...paths.map((path) => path && treeStamp(path)), corpusStamp(env), JSON.stringify(variables));
}

/** An idle session is told its last figures again and again, and use never falls within one window. */
function noteLimits(told: LimitReading[], folder: HookFolder): void {
  if (told.length === 0) return;
  const { readings = [] } = folder.limits().read();
  const isSame = (a: LimitReading, b: LimitReading): boolean => a.name === b.name && a.minutes === b.minutes;
  const news = told.filter((reading) => {
    const earlier = readings.find((each) => isSame(each, reading));
    return (
      !earlier || ((reading.resetTime ?? 0) - (earlier.resetTime ?? 0) || reading.usedPercent - earlier.usedPercent) > 0
    );
  });
  if (news.length === 0) return;
  const others = readings.filter((each) => !news.some((reading) => isSame(each, reading)));
  folder.limits().write({ readings: [...others, ...news.map((reading) => ({ ...reading, time: Date.now() }))] });
}

/** The last score of the session. It has a new one made where that is out of date. */
export async function statusOf({ payload, folder, env }: HookContext): Promise<Status> {
  noteLimits(payload.limits, folder);
  const transcript = required(payload.transcript, 'transcript_path');
  if (!existsSync(transcript)) return { state: 'no_task' };
  const size = sizeOfTranscript(transcript);
  const [note, stamp] = [statusNote(folder, transcript), statusStamp(transcript, payload.cwd, env)];
  const earlier = note.read();
  if (earlier.stamp === stamp && earlier.standing) return earlier.standing;

  const waits = size <= MOST_BYTES_WAITED_FOR;
  const started = folder.note<{ at: number }>(transcript, 'status started');
  if (waits || Math.abs(Date.now() - (started.read().at ?? 0)) >= PAUSE_MS_A_BYTE * size) {
    started.write({ at: Date.now() });
    await handOver({ during: STATUS_LINE, cwd: payload.cwd, status: transcript }, waits, env);
  }
  const latest = note.read();
  return latest.standing ? { ...latest.standing, isBehind: latest.stamp !== stamp } : { state: 'scoring' };
}
