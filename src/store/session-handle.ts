import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { toSessionSummary } from '../metrics/packing.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { readMetricsFile } from './metrics-folder.ts';
import type { StoredSession } from './session-index.ts';

/** A summary, and a function that loads the full metrics. */
export interface SessionHandle {
  summary: SessionSummary;
  load(): SessionMetrics;
}

/** Sessions that were read but not stored, by file name. `found` is null if the file had no session. */
export type UnstoredSessionCache = Map<string, { fingerprint: string; found: SessionHandle | null }>;

export function createMemoryHandle(metrics: SessionMetrics): SessionHandle {
  // Compressed, a session takes a twentieth of the memory, and most reports never load it again.
  // zlib returns a view of a larger buffer, so copy the bytes to let that buffer be freed.
  const packed = new Uint8Array(deflateRawSync(JSON.stringify(metrics), { level: 1 }));
  return {
    summary: toSessionSummary(metrics),
    load: () => JSON.parse(inflateRawSync(packed).toString()),
  };
}

export function createStoredSessionHandle({ path, summary }: StoredSession): SessionHandle {
  return { summary, load: () => readMetricsFile(path) };
}
