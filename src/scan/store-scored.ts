import { readFileSync } from 'node:fs';
import { digest } from '../base/digest.ts';
import type { FileProblem } from '../base/errors.ts';
import { NewerFormatError } from '../metrics/file.ts';
import { withPerson } from '../metrics/person.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { givesSameScores } from '../metrics/scorer.ts';
import { withTestResults } from '../metrics/test-results.ts';
import type { TestResults } from '../session/test-results.ts';
import type { Transcript } from '../sources/format.ts';
import { fileFingerprint } from '../store/fingerprint.ts';
import type { CachedScan } from '../store/scans.ts';
import type { ScoringEngine } from '../workspace/engine.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { scoreTranscript } from './score-transcript.ts';

export interface ScoredTranscript {
  transcript: Transcript;
  /** A fingerprint of the files and the scorer. Taken before reading, so lines added meanwhile count as a change. */
  fingerprint: string;
  metrics: SessionMetrics | null;
  /** The serialised metrics, if already available. */
  bytes?: Uint8Array;
  /** The engine used, if it may differ from the engine of the session's own project. */
  engine?: ScoringEngine;
  /** True if exactly these metrics are already stored. */
  isStored?: true;
}

export function attachTestResults(scored: ScoredTranscript, results: TestResults | undefined): ScoredTranscript {
  const { transcript, fingerprint, metrics, engine } = scored;
  return metrics && results ? { transcript, fingerprint, engine, metrics: withTestResults(metrics, results) } : scored;
}

export function attachPerson(scored: ScoredTranscript, person: string | undefined): ScoredTranscript {
  const { transcript, fingerprint, engine } = scored;
  const metrics = scored.metrics && withPerson(scored.metrics, person);
  return metrics === scored.metrics ? scored : { transcript, fingerprint, engine, metrics };
}

/**
 * Fingerprints a transcript's files and the scorer. Changes to project settings are detected from the stored session.
 */
export function scanFingerprint({ path, relatedFiles, part }: Transcript, workspace: Workspace): string {
  return digest(
    part?.fingerprint ?? part?.written ?? fileFingerprint([path, ...relatedFiles]),
    workspace.engines.base().id,
  );
}

export function tryScanFingerprint(transcript: Transcript, workspace: Workspace): string | null {
  try {
    return scanFingerprint(transcript, workspace);
  } catch {
    return null;
  }
}

export function transcriptKey({ path, part }: Pick<Transcript, 'path' | 'part'>): string {
  return part ? `${path}#${part.id}` : path;
}

/** Combines the metrics file's fingerprint with the inputs that came from outside the transcript. */
function resultFingerprint({ intent, isTrial }: Transcript, metricsFingerprint: string | null): string | null {
  return metricsFingerprint && digest(metricsFingerprint, JSON.stringify([intent, isTrial]));
}

function findCachedScan(transcript: Transcript, fingerprint: string, { store }: Workspace): CachedScan | undefined {
  return store.scans.findScan(transcriptKey(transcript), fingerprint);
}

/** True if the transcript changed since it was last scored, or its metrics file is missing. False if it was deleted. */
export function needsScoring(transcript: Transcript, workspace: Workspace): boolean {
  const fingerprint = tryScanFingerprint(transcript, workspace);
  if (fingerprint === null) return false;
  const scan = findCachedScan(transcript, fingerprint, workspace);
  return scan === undefined || (scan.file !== null && workspace.store.metrics.fingerprintOf(scan.file) === null);
}

/** True if the current version of the transcript was scored, in this run or earlier, and produced no metrics. */
export function gaveNoMetrics(transcript: Transcript, workspace: Workspace): boolean {
  const cached = workspace.temporary.get(transcriptKey(transcript));
  if (cached) return cached.load === null;
  const fingerprint = tryScanFingerprint(transcript, workspace);
  return fingerprint !== null && findCachedScan(transcript, fingerprint, workspace)?.file === null;
}

/** Returns a function that loads the stored metrics, or null if they do not match the current transcript. */
export function storedResultLoader(
  transcript: Transcript,
  fingerprint: string,
  workspace: Workspace,
): (() => ScoredTranscript & { metrics: SessionMetrics }) | null {
  const { metrics: folder } = workspace.store;
  const { file, result_stamp } = (workspace.storesMetrics && findCachedScan(transcript, fingerprint, workspace)) || {};
  if (!file || !result_stamp || result_stamp !== resultFingerprint(transcript, folder.fingerprintOf(file))) return null;
  // The fingerprint proves that obs wrote this file, so skip validation.
  return () => ({
    transcript,
    fingerprint,
    metrics: JSON.parse(readFileSync(folder.pathOf(file), 'utf8')),
    isStored: true,
  });
}

/** True if rescoring with this engine would produce identical output. */
export function matchesEngineOutput(metrics: SessionMetrics, engine: ScoringEngine): boolean {
  return engine.hasScored(metrics) && givesSameScores(metrics.scorer, engine.scorer);
}

/** Transcripts given by path are scored with the working folder's settings, but stored with their own project's. */
async function rescoreWithProjectSettings(
  scored: ScoredTranscript,
  { engines, store }: Workspace,
): Promise<ScoredTranscript> {
  const { transcript, fingerprint, metrics, engine } = scored;
  const own = metrics && engines.forSession(metrics);
  if (!own || (engine ?? own) === own) return scored;
  const rescored = await scoreTranscript(transcript, engines.createLookup('own'));
  return attachTestResults(
    { transcript, fingerprint, metrics: rescored && withPerson(store.withoutForgotten(rescored), metrics.person) },
    metrics.test_results,
  );
}

/**
 * Stores a scored transcript and returns the saved metrics. Returns null if it has no task, was forgotten, or was
 * stored by a newer obs. The last case is added to `problems`.
 */
export async function storeScored(
  scored: ScoredTranscript,
  workspace: Workspace,
  problems: FileProblem[],
): Promise<SessionMetrics | null> {
  const { store } = workspace;
  if (scored.isStored && scored.metrics) return store.isForgotten(scored.metrics) ? null : scored.metrics;
  const { transcript, fingerprint, metrics, bytes } = await rescoreWithProjectSettings(scored, workspace);
  try {
    const saved = metrics && store.save(metrics, bytes);
    // Do not cache metrics that include test results, because a later run must use the results that it is given.
    const result_stamp = saved?.metrics.test_results ? null : resultFingerprint(transcript, saved?.fingerprint ?? null);
    store.scans.recordScan(transcriptKey(transcript), fingerprint, { file: saved?.file ?? null, result_stamp });
    return saved?.metrics ?? null;
  } catch (error) {
    if (!(error instanceof NewerFormatError)) throw error;
    problems.push({ path: error.file ?? transcript.path, message: error.message });
    return null;
  }
}
