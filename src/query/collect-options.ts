import type { UnansweredRun } from '../analysis/gate.ts';
import type { Filters } from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { TestResults } from '../session/test-results.ts';
import type { SessionHandle } from '../store/session-handle.ts';
import type { StoredOutline } from '../store/session-index.ts';
import type { SessionAccess, SessionAccessOptions } from '../workspace/session-access.ts';
import type { HealthReportQuery } from './needed-sessions.ts';

export interface CollectOptions extends SessionAccessOptions {
  scan?: boolean;
  /** Keeps file paths when text is removed. */
  keepsPaths?: boolean;
  isGate?: boolean;
  /** Sessions that end at or after this time are scored with the working folder's rules, exemplars and assertions. */
  localSettingsFrom?: number;
  /** The CI job's test results, applied to every session found. */
  jobResults?: TestResults;
  /** Skips stored sessions that cannot affect this health report. */
  reportQuery?: HealthReportQuery;
  /** Loads only the selected stored sessions, without rescoring them. */
  only?(outlines: StoredOutline[]): StoredOutline[];
}

export interface SessionSearchResult {
  sources: SessionHandle[];
  /** The sessions found under each given path. */
  named: Map<string, SessionSummary[]>;
  errors: FileProblem[];
  /** False if a given path could not be used. */
  complete: boolean;
  /** Runs in which the agent never answered. Calling this rereads their logs. */
  unanswered(filters: Filters, isInWindow: (time: number) => boolean, allows: SessionAccess['allows']): UnansweredRun[];
}
