import type { UnansweredRun } from '../analysis/gate.ts';
import type { Filters } from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { TestResults } from '../session/test-results.ts';
import type { SessionHandle } from '../store/session-handle.ts';
import type { StoredOutline } from '../store/session-index.ts';
import type { SessionAccess, SessionAccessOptions } from '../workspace/session-access.ts';
import type { ReportQuery } from './needed-sessions.ts';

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
