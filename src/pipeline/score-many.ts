import { setImmediate as nextTurn } from 'node:timers/promises';
import { digest } from '../base/digest.ts';
import { causeOf, EndpointError, type FileProblem } from '../base/errors.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import type { Transcript } from '../sources/format.ts';
import { stampOf } from '../store/store.ts';
import { scoreTranscript } from './engine.ts';
import type { Workspace } from './workspace.ts';

export const NO_ANSWER = 'nothing to score: no prompt in it has an answer';

const ACTIVITY = 'Scoring sessions';

export interface Scored {
  transcript: Transcript;
  /** The state of the files and the scorer, taken before reading, so that lines added meanwhile count as new. */
  stamp: string;
  metrics: SessionMetrics | null;
}

/** Weights and baselines are left out: reports apply those to stored facts, with no need to read the transcript again. */
export function scanStamp({ path, companions }: Transcript, { engine, settings }: Workspace): string {
  const { weights: _weights, baselines: _baselines, ...shapesFacts } = engine.scorer;
  return digest(stampOf([path, ...companions]), JSON.stringify([shapesFacts, settings.project_aliases]));
}

/** Scores one transcript after another. One that cannot be read is added to `problems`, and the rest go on. */
export async function* scoreEach(
  transcripts: Transcript[],
  workspace: Workspace,
  problems: FileProblem[],
): AsyncGenerator<Scored> {
  for (const [done, transcript] of transcripts.entries()) {
    workspace.progress(done, transcripts.length, ACTIVITY);
    // Reading is synchronous, so this is the only chance for a progress display or a signal handler to run.
    await nextTurn();
    let scored: Scored;
    try {
      scored = {
        transcript,
        stamp: scanStamp(transcript, workspace),
        metrics: await scoreTranscript(transcript, workspace.engine),
      };
    } catch (error) {
      if (error instanceof EndpointError) throw error;
      problems.push({ path: transcript.path, message: causeOf(error) });
      continue;
    }
    yield scored;
  }
  workspace.progress(transcripts.length, transcripts.length, ACTIVITY);
}

/** Adds a scored transcript to the record. Returns the metrics file's name, or null where nothing was kept. */
export function record({ transcript, stamp, metrics }: Scored, { store }: Workspace): string | null {
  const file = metrics && store.save(metrics);
  store.noteScan(transcript.path, stamp, file);
  return file;
}

/** Under `reference`, a cut that nothing passes would look like a user who never complained. */
export function warnIfDeaf(sessions: SessionMetrics[], { settings, warn }: Workspace): void {
  const hadFollowUps = sessions.some((session) => session.totals.human_messages > 1);
  const heardAny = sessions.some((session) => session.task_metrics.some((task) => task.user_signals.length > 0));
  if (settings.profile === 'reference' && hadFollowUps && !heardAny) {
    warn('no message was near enough to a class centroid to count as a signal');
  }
}
