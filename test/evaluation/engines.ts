import { loadSettings } from '../../src/config/settings.ts';
import type { SessionMetrics } from '../../src/metrics/schema.ts';
import { scoreTranscript } from '../../src/scan/score-transcript.ts';
import type { Profile } from '../../src/scoring/profile.ts';
import type { Transcript } from '../../src/sources/format.ts';
import { openCache } from '../../src/store/cache-database.ts';
import { createEngine, type ScoringEngine } from '../../src/workspace/engine.ts';
import { scratchFolder } from './corpus.ts';

/** An engine with default settings, ignoring any settings on this machine. */
export function defaultEngine(profile: Profile): ScoringEngine {
  const scratch = scratchFolder();
  const env = { HOME: scratch, OBS_HOME: scratch };
  return createEngine(loadSettings({ profile }, env, scratch), {
    cache: openCache(scratch, false),
    env,
    progress() {},
  });
}

export async function scoreAll(transcripts: Transcript[], engine: ScoringEngine): Promise<SessionMetrics[]> {
  const sessions: SessionMetrics[] = [];
  for (const transcript of transcripts) {
    const metrics = await scoreTranscript(transcript, () => engine);
    if (metrics) sessions.push(metrics);
  }
  return sessions;
}
