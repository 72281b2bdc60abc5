import { setImmediate as nextTurn } from 'node:timers/promises';
import { causeOf, EndpointError, type FileProblem } from '../base/errors.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { Transcript } from '../sources/format.ts';
import { type Scored, scanStamp, scoredWithResults, storedResult } from './record.ts';
import { scoreTranscript } from './score-transcript.ts';
import { type Threads, threadsFor } from './threads.ts';
import type { Workspace } from './workspace.ts';

export const NO_ANSWER = 'nothing to score: no prompt in it has an answer';

const ACTIVITY = 'Scoring sessions';

interface Job {
  transcript: Transcript;
  stamp: string;
  stored: (() => Scored) | null;
}

function problemOf({ path, source = path }: Transcript, error: unknown): FileProblem {
  if (error instanceof EndpointError) throw error;
  return { path: source, message: causeOf(error) };
}

function jobsFor(transcripts: Transcript[], workspace: Workspace, problems: FileProblem[]): Job[] {
  return transcripts.flatMap((transcript) => {
    let stamp: string;
    try {
      stamp = scanStamp(transcript, workspace);
    } catch (error) {
      problems.push(problemOf(transcript, error));
      return [];
    }
    return { transcript, stamp, stored: storedResult(transcript, stamp, workspace) };
  });
}

async function resultOf(
  { transcript, stamp, stored }: Job,
  threads: Threads | null,
  workspace: Workspace,
): Promise<Scored> {
  if (threads && !stored) {
    const bytes = await threads.resultOf(transcript);
    return { transcript, stamp, metrics: bytes ? JSON.parse(new TextDecoder().decode(bytes)) : null, bytes };
  }
  // Reading is synchronous, so this is the only chance for a progress display or a signal handler to run.
  await nextTurn();
  try {
    if (stored) return stored();
  } catch {
    // Another process has replaced the file since its stamp was checked.
  }
  return { transcript, stamp, metrics: await scoreTranscript(transcript, workspace.engine) };
}

/**
 * Scores the transcripts, and yields them in their order however many threads do the work. One that cannot be read is
 * added to `problems`, and the rest go on.
 */
export async function* scoreEach(
  transcripts: Transcript[],
  workspace: Workspace,
  problems: FileProblem[],
): AsyncGenerator<Scored> {
  const jobs = jobsFor(transcripts, workspace, problems);
  const threads = await threadsFor(
    jobs.flatMap(({ transcript, stored }) => (stored ? [] : transcript)),
    workspace.settings,
  );
  try {
    for (const [done, job] of jobs.entries()) {
      workspace.progress(done, jobs.length, ACTIVITY);
      const scored = await resultOf(job, threads, workspace).catch((error) => {
        problems.push(problemOf(job.transcript, error));
      });
      if (scored) yield scoredWithResults(scored, job.transcript.results);
    }
  } finally {
    await threads?.stop();
  }
  workspace.progress(jobs.length, jobs.length, ACTIVITY);
}

/** Under `reference`, a cut that nothing passes would look like a user who never complained. */
export function warnIfDeaf(sessions: SessionSummary[], { settings, warn }: Workspace): void {
  const hadFollowUps = sessions.some((session) => session.totals.human_messages > 1);
  const heardAny = sessions.some((session) => session.task_metrics.some((task) => task.user_signals.length > 0));
  if (settings.profile === 'reference' && hadFollowUps && !heardAny) {
    warn('no message was near enough to a class centroid to count as a signal');
  }
}
