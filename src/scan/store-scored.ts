import { readFileSync } from 'node:fs';
import { digest } from '../base/digest.ts';
import type { FileProblem } from '../base/errors.ts';
import { NewerFormatError } from '../metrics/file.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { givesSameScores } from '../metrics/scorer.ts';
import { withTestResults } from '../metrics/test-results.ts';
import type { TestResults } from '../session/test-results.ts';
import type { Transcript } from '../sources/format.ts';
import { fileFingerprint } from '../store/fingerprint.ts';
import type { ScanResult } from '../store/scans.ts';
import type { Engine } from '../workspace/engine.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { scoreTranscript } from './score-transcript.ts';

export interface ScoredTranscript {
  transcript: Transcript;
  /** The state of the files and the scorer, taken before reading, so that lines added meanwhile count as new. */
  stamp: string;
  metrics: SessionMetrics | null;
  /** The metrics as their file has them, where those bytes are at hand. */
  bytes?: Uint8Array;
  /** What scored it, where that may not be the engine of its own project. */
  engine?: Engine;
  /** The record already holds just this. */
  isStored?: true;
}

export function attachTestResults(scored: ScoredTranscript, results: TestResults | undefined): ScoredTranscript {
  const { transcript, stamp, metrics, engine } = scored;
  return metrics && results ? { transcript, stamp, engine, metrics: withTestResults(metrics, results) } : scored;
}

/** It holds no project's settings, so it is the same in every folder. A change of those shows in the stored session. */
export function scanFingerprint({ path, companions, part }: Transcript, workspace: Workspace): string {
  return digest(part?.written ?? fileFingerprint([path, ...companions]), workspace.engines.base().id);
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

/** Names what else was given with the transcript, and the state of its metrics file. */
function resultFingerprint({ intent, isTrial }: Transcript, metricsFingerprint: string | null): string | null {
  return metricsFingerprint && digest(metricsFingerprint, JSON.stringify([intent, isTrial]));
}

function scanOf(transcript: Transcript, stamp: string, { store }: Workspace): ScanResult | undefined {
  return store.scans.find(transcriptKey(transcript), stamp);
}

/** Whether the transcript has changed since it was last scored. One that is gone by now has not. */
export function needsScoring(transcript: Transcript, workspace: Workspace): boolean {
  const stamp = tryScanFingerprint(transcript, workspace);
  if (stamp === null) return false;
  const scan = scanOf(transcript, stamp, workspace);
  return scan === undefined || (scan.file !== null && workspace.store.metrics.fingerprintOf(scan.file) === null);
}

/** Whether the transcript, as it is now, was scored by this run or an earlier one and nothing was kept of it. */
export function gaveNoMetrics(transcript: Transcript, workspace: Workspace): boolean {
  const reading = workspace.readCache.get(transcriptKey(transcript));
  if (reading) return reading.found === null;
  const stamp = tryScanFingerprint(transcript, workspace);
  return stamp !== null && scanOf(transcript, stamp, workspace)?.file === null;
}

/** The way to the stored result of the transcript as it is now. */
export function storedResultLoader(
  transcript: Transcript,
  stamp: string,
  workspace: Workspace,
): (() => ScoredTranscript & { metrics: SessionMetrics }) | null {
  const { metrics: folder } = workspace.store;
  const { file, result_stamp } = (workspace.storesMetrics && scanOf(transcript, stamp, workspace)) || {};
  if (!file || !result_stamp || result_stamp !== resultFingerprint(transcript, folder.fingerprintOf(file))) return null;
  // The stamp shows that obs wrote this file, so it needs no checking.
  return () => ({ transcript, stamp, metrics: JSON.parse(readFileSync(folder.pathOf(file), 'utf8')), isStored: true });
}

/** Whether scoring again under these settings would give the same bytes. */
export function isResultOf(metrics: SessionMetrics, engine: Engine): boolean {
  return engine.hasScored(metrics) && givesSameScores(metrics.scorer, engine.scorer);
}

/** A named transcript was scored with the working folder's settings, and the record takes those of its own project. */
async function withProjectSettings(scored: ScoredTranscript, { engines, store }: Workspace): Promise<ScoredTranscript> {
  const { transcript, stamp, metrics, engine } = scored;
  const own = metrics && engines.of(metrics);
  if (!own || (engine ?? own) === own) return scored;
  const rescored = await scoreTranscript(transcript, engines.lookup('own'));
  return attachTestResults(
    { transcript, stamp, metrics: rescored && store.withoutForgotten(rescored) },
    metrics.test_results,
  );
}

/**
 * Adds a scored transcript to the record, and returns the session as it was saved. Null where nothing was: it has no
 * task, was forgotten, or a newer obs stored it, which is added to `problems`.
 */
export async function storeScored(
  scored: ScoredTranscript,
  workspace: Workspace,
  problems: FileProblem[],
): Promise<SessionMetrics | null> {
  const { store } = workspace;
  if (scored.isStored && scored.metrics) return store.isForgotten(scored.metrics) ? null : scored.metrics;
  const { transcript, stamp, metrics, bytes } = await withProjectSettings(scored, workspace);
  try {
    const saved = metrics && store.save(metrics, bytes);
    // A later run is judged by the results that it is given, and not by those that were stored.
    const result_stamp = saved?.metrics.test_results ? null : resultFingerprint(transcript, saved?.stamp ?? null);
    store.scans.record(transcriptKey(transcript), stamp, { file: saved?.file ?? null, result_stamp });
    return saved?.metrics ?? null;
  } catch (error) {
    if (!(error instanceof NewerFormatError)) throw error;
    problems.push({ path: error.file ?? transcript.path, message: error.message });
    return null;
  }
}
