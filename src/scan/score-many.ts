import { setImmediate as nextTurn } from 'node:timers/promises';
import { skippedLinesText } from '../analysis/notes.ts';
import { EndpointError, errorMessageOf, type FileProblem } from '../base/errors.ts';
import { total } from '../base/numbers.ts';
import { containsAllWorkOf } from '../metrics/file.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { firstRequestOf } from '../metrics/summary.ts';
import type { Transcript } from '../sources/format.ts';
import { decodeUtf8, readFileBytes } from '../sources/text-file.ts';
import type { SettingsChoice } from '../workspace/engines.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { scoreTranscript } from './score-transcript.ts';
import {
  attachTestResults,
  matchesEngineOutput,
  type ScoredTranscript,
  scanFingerprint,
  storedResultLoader,
} from './store-scored.ts';
import { createScoringPool, type ScoringPool } from './threads.ts';
import { transcriptSizes } from './transcript-sizes.ts';

export const NO_ANSWER_MESSAGE = 'nothing to score: no prompt in it has an answer';

const PROGRESS_LABEL = 'Scoring sessions';

interface ScoringJob {
  transcript: Transcript;
  fingerprint: string;
  stored: ReturnType<typeof storedResultLoader>;
}

function toFileProblem({ path, source = path }: Transcript, error: unknown): FileProblem {
  if (error instanceof EndpointError) throw error;
  return { path: source, message: errorMessageOf(error) };
}

function warnOfSkippedLines(session: SessionSummary, { warn }: Workspace): void {
  if (session.damaged_lines) warn(`${session.source}: ${skippedLinesText(session)}`);
}

function createScoringJobs(transcripts: Transcript[], workspace: Workspace, problems: FileProblem[]): ScoringJob[] {
  return transcripts.flatMap((transcript) => {
    let fingerprint: string;
    try {
      fingerprint = scanFingerprint(transcript, workspace);
    } catch (error) {
      problems.push(toFileProblem(transcript, error));
      return [];
    }
    return { transcript, fingerprint, stored: storedResultLoader(transcript, fingerprint, workspace) };
  });
}

async function scoreOrLoad(
  { transcript, fingerprint, stored }: ScoringJob,
  threads: ScoringPool | null,
  { engines }: Workspace,
  choice: SettingsChoice,
): Promise<ScoredTranscript> {
  if (threads && !stored) {
    const bytes = await threads.takeMetricsBytes(transcript);
    return { transcript, fingerprint, metrics: bytes ? JSON.parse(decodeUtf8(bytes)) : null, bytes };
  }
  // Reading is synchronous, so yield here to let the progress display and signal handlers run.
  await nextTurn();
  try {
    const earlier = stored?.();
    if (
      earlier &&
      [choice, 'own' as const].every((each) =>
        matchesEngineOutput(earlier.metrics, engines.forSession(earlier.metrics, each)),
      )
    )
      return earlier;
  } catch {
    // Another process replaced the file after its fingerprint was checked, so score the transcript again.
  }
  return { transcript, fingerprint, metrics: await scoreTranscript(transcript, engines.createLookup(choice)) };
}

/** A request given earlier with --intent exists only in the stored metrics, so restore it from there. */
async function withStoredIntent(
  scored: ScoredTranscript,
  workspace: Workspace,
  choice: SettingsChoice,
): Promise<ScoredTranscript> {
  const { transcript, fingerprint, metrics, isStored } = scored;
  const { store, engines, storesMetrics } = workspace;
  const first = metrics?.task_metrics[0];
  if (!storesMetrics || isStored || !metrics || !first || first.user_intent !== '') return scored;
  const found = store.metrics
    .readStoredVersions(metrics)
    .find(({ earlier }) => earlier.task_metrics.some(({ id, user_intent }) => id === first.id && user_intent !== ''));
  if (!found) return scored;
  const { name, earlier } = found;
  const isSameWork =
    earlier.source === metrics.source && containsAllWorkOf(earlier, metrics) && containsAllWorkOf(metrics, earlier);
  // The stored request may be shortened, so reuse a still valid result that was computed from the full request.
  if (isSameWork && !earlier.test_results && matchesEngineOutput(earlier, engines.forSession(earlier, choice))) {
    const bytes = readFileBytes(store.metrics.pathOf(name));
    return { transcript, fingerprint, metrics: JSON.parse(decodeUtf8(bytes)), bytes };
  }
  const withRequest = { ...transcript, intent: firstRequestOf(earlier) };
  return {
    transcript: withRequest,
    fingerprint,
    metrics: await scoreTranscript(withRequest, engines.createLookup(choice)),
  };
}

async function runScoringJob(
  job: ScoringJob,
  threads: ScoringPool | null,
  workspace: Workspace,
  choice: SettingsChoice,
): Promise<ScoredTranscript> {
  const scored = await withStoredIntent(await scoreOrLoad(job, threads, workspace, choice), workspace, choice);
  const engine = choice === 'here' ? workspace.engine : undefined;
  const metrics = scored.metrics && workspace.store.withoutForgotten(scored.metrics);
  return { ...scored, engine, metrics, bytes: metrics === scored.metrics ? scored.bytes : undefined };
}

/**
 * Scores the transcripts and yields the results in input order, for any number of threads. Unreadable transcripts are
 * added to `problems` and skipped.
 */
export async function* scoreTranscripts(
  transcripts: Transcript[],
  workspace: Workspace,
  problems: FileProblem[],
  choice: SettingsChoice,
): AsyncGenerator<ScoredTranscript> {
  // Fail early on a corrupt user database, instead of reporting the error once per transcript.
  workspace.store.forgottenHashes();
  const jobs = createScoringJobs(transcripts, workspace, problems);
  const unscored = jobs.flatMap(({ transcript, stored }) => (stored ? [] : transcript));
  const sizes = transcriptSizes(unscored);
  const totalBytes = total([...sizes.values()]);
  let doneBytes = 0;
  const threads = await createScoringPool(unscored, workspace, choice);
  try {
    for (const [done, job] of jobs.entries()) {
      workspace.progress(done, jobs.length, PROGRESS_LABEL, totalBytes && doneBytes / totalBytes);
      doneBytes += sizes.get(job.transcript) ?? 0;
      const scored = await runScoringJob(job, threads, workspace, choice).catch((error) => {
        problems.push(toFileProblem(job.transcript, error));
      });
      if (scored?.metrics) warnOfSkippedLines(scored.metrics, workspace);
      if (scored) yield attachTestResults(scored, job.transcript.results);
    }
  } finally {
    await threads?.stop();
  }
  workspace.progress(jobs.length, jobs.length, PROGRESS_LABEL, 1);
}

/** With the `reference` profile, a threshold that no message reaches would look as if the user never complained. */
export function warnIfNoSignals(sessions: SessionSummary[], { settings, warn }: Workspace): void {
  const hadFollowUps = sessions.some((session) => session.totals.human_messages > 1);
  const hasSignals = sessions.some((session) => session.task_metrics.some((task) => task.user_signals.length > 0));
  if (settings.profile === 'reference' && hadFollowUps && !hasSignals) {
    warn('no message was near enough to a class centroid to count as a signal');
  }
}
