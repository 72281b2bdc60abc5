import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { summaryOf } from '../metrics/packing.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { readMetricsFile } from './metrics-folder.ts';
import type { StoredSession } from './session-index.ts';

/** A session's summary, and the way to the rest of it. */
export interface SessionHandle {
  summary: SessionSummary;
  load(): SessionMetrics;
}

/** What was read and not stored, by its file's name, with the state that the file was in. Null where it held no session. */
export type ReadCache = Map<string, { stamp: string; found: SessionHandle | null }>;

export function memoryHandle(metrics: SessionMetrics): SessionHandle {
  // Packed, a session takes a twentieth of the memory, and most reports never ask for it again.
  const packed = deflateRawSync(JSON.stringify(metrics), { level: 1 }).toString('latin1');
  return {
    summary: summaryOf(metrics),
    load: () => JSON.parse(inflateRawSync(Buffer.from(packed, 'latin1')).toString()),
  };
}

export function fileHandle({ path, summary }: StoredSession): SessionHandle {
  return { summary, load: () => readMetricsFile(path) };
}
