import { readFileSync } from 'node:fs';
import { digest } from '../base/digest.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { withTestResults } from '../metrics/test-results.ts';
import type { TestResults } from '../session/test-results.ts';
import type { Transcript } from '../sources/format.ts';
import type { Scan } from '../store/scans.ts';
import { stampOf } from '../store/stamp.ts';
import type { Workspace } from './workspace.ts';

export interface Scored {
  transcript: Transcript;
  /** The state of the files and the scorer, taken before reading, so that lines added meanwhile count as new. */
  stamp: string;
  metrics: SessionMetrics | null;
  /** The metrics as their file has them, where those bytes are at hand. */
  bytes?: Uint8Array;
  /** The record already holds just this. */
  isStored?: true;
}

export function scoredWithResults(scored: Scored, results: TestResults | undefined): Scored {
  const { transcript, stamp, metrics } = scored;
  return metrics && results ? { transcript, stamp, metrics: withTestResults(metrics, results) } : scored;
}

/** Weights and baselines are left out: reports apply those to stored facts, with no need to read the transcript again. */
export function factsStamp({ engine, settings }: Workspace): string {
  const { weights: _weights, baselines: _baselines, ...shapesFacts } = engine.scorer;
  return JSON.stringify([shapesFacts, settings.project_aliases]);
}

export function scanStamp({ path, companions, part }: Transcript, workspace: Workspace): string {
  return digest(part?.written ?? stampOf([path, ...companions]), factsStamp(workspace));
}

export function stampIfThere(transcript: Transcript, workspace: Workspace): string | null {
  try {
    return scanStamp(transcript, workspace);
  } catch {
    return null;
  }
}

export function nameOf({ path, part }: Pick<Transcript, 'path' | 'part'>): string {
  return part ? `${path}#${part.id}` : path;
}

/** Names all else that a metrics file's bytes depend on, and the state of that file. */
function resultStamp(
  { intent, isTrial }: Transcript,
  fileStamp: string | null,
  { settings }: Workspace,
): string | null {
  const { weights, baselines, assertions } = settings;
  return fileStamp && digest(fileStamp, JSON.stringify([weights, baselines, assertions, intent, isTrial]));
}

function scanOf(transcript: Transcript, stamp: string, { store }: Workspace): Scan | undefined {
  return store.scans.of(nameOf(transcript), stamp);
}

/** Whether the transcript has changed since it was last scored. One that is gone by now has not. */
export function isNew(transcript: Transcript, workspace: Workspace): boolean {
  const stamp = stampIfThere(transcript, workspace);
  if (stamp === null) return false;
  const scan = scanOf(transcript, stamp, workspace);
  return scan === undefined || (scan.file !== null && workspace.store.metrics.stampOf(scan.file) === null);
}

/** Whether the transcript, as it is now, was scored by this run or an earlier one and nothing was kept of it. */
export function gaveNoMetrics(transcript: Transcript, workspace: Workspace): boolean {
  const reading = workspace.readings.get(nameOf(transcript));
  if (reading) return reading.found === null;
  const stamp = stampIfThere(transcript, workspace);
  return stamp !== null && scanOf(transcript, stamp, workspace)?.file === null;
}

/** The way to the stored result, if scoring the transcript again would give the same bytes. */
export function storedResult(transcript: Transcript, stamp: string, workspace: Workspace): (() => Scored) | null {
  const { metrics: folder } = workspace.store;
  const { file, result_stamp } = (workspace.records && scanOf(transcript, stamp, workspace)) || {};
  if (!file || !result_stamp || result_stamp !== resultStamp(transcript, folder.stampOf(file), workspace)) return null;
  // The stamp shows that obs wrote this file, so it needs no checking.
  return () => ({ transcript, stamp, metrics: JSON.parse(readFileSync(folder.pathOf(file), 'utf8')), isStored: true });
}

/** Adds a scored transcript to the record. Returns whether the record holds it. */
export function record({ transcript, stamp, metrics, bytes, isStored }: Scored, workspace: Workspace): boolean {
  const { store } = workspace;
  if (isStored && metrics) return !store.isForgotten(metrics.session_key);
  const saved = metrics && store.save(metrics, bytes);
  // A later run is judged by the results that it is given, and not by those that were stored.
  const result_stamp = saved?.metrics.test_results ? null : resultStamp(transcript, saved?.stamp ?? null, workspace);
  store.scans.note(nameOf(transcript), stamp, { file: saved?.file ?? null, result_stamp });
  return saved !== null;
}
