import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { UnansweredRun } from '../analysis/gate.ts';
import type { ReportQuery } from '../analysis/reach.ts';
import type { Filters } from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import { summaryOf } from '../metrics/packing.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import type { TestResults } from '../session/test-results.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { StoredOutline, StoredSession } from '../store/session-index.ts';
import type { SessionAccess, SessionAccessOptions } from './boundary.ts';

export interface CollectOptions extends SessionAccessOptions {
  scan?: boolean;
  /** Without text, the paths of files still show. */
  keepsPaths?: boolean;
  isGate?: boolean;
  /** The sessions from this time on are seen with the working folder's rules, exemplars and assertions. */
  judgedFrom?: number;
  /** What the job's own tests said, which then judge every session that is found. */
  jobResults?: TestResults;
  /** Leaves out the stored sessions that cannot bear on a health report of this reach. */
  reach?: ReportQuery;
  /** Takes just these of the stored sessions, as they are, and scores none of them again. */
  only?(outlines: StoredOutline[]): StoredOutline[];
}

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

export interface SessionSearchResult {
  sources: SessionHandle[];
  /** Each path that was given, with the sessions under it. */
  named: Map<string, SessionSummary[]>;
  errors: FileProblem[];
  /** Whether every path that was named could be used. */
  complete: boolean;
  /** The runs in which the agent never answered. Finding them reads their logs again. */
  unanswered(filters: Filters, isInWindow: (time: number) => boolean, allows: SessionAccess['allows']): UnansweredRun[];
}
