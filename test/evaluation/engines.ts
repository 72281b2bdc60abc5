import type { SessionMetrics } from '../../src/metrics/schema.ts';
import { type Engine, scoreTranscript } from '../../src/pipeline/engine.ts';
import { withWorkspace } from '../../src/pipeline/workspace.ts';
import type { Profile } from '../../src/scoring/profile.ts';
import type { Transcript } from '../../src/sources/format.ts';
import { scratchFolder } from './corpus.ts';

/** The engine as a new user has it, whatever settings this machine holds. */
export function defaultEngine(profile: Profile): Promise<Engine> {
  const scratch = scratchFolder();
  const options = { settings: { profile }, env: { OBS_HOME: scratch }, cwd: scratch };
  return withWorkspace(options, 'read', async ({ engine }) => engine);
}

export async function scoreAll(transcripts: Transcript[], engine: Engine): Promise<SessionMetrics[]> {
  const sessions: SessionMetrics[] = [];
  for (const transcript of transcripts) {
    const metrics = await scoreTranscript(transcript, engine);
    if (metrics) sessions.push(metrics);
  }
  return sessions;
}
