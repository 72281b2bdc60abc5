import type { UnansweredRun } from '../analysis/gate.ts';
import type { Filters } from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import type { TestResults } from '../session/test-results.ts';
import type { IndexedSession } from '../store/index/indexed-session.ts';
import type { SessionFilter } from '../store/index/select.ts';
import type { SessionAccess, SessionAccessOptions } from '../workspace/session-access.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface CollectOptions extends SessionAccessOptions {
  scan?: boolean;
  /** Keeps file paths when text is removed. */
  keepsPaths?: boolean;
  isGate?: boolean;
  /** Sessions that end at or after this time are scored with the working folder's rules, exemplars and assertions. */
  localSettingsFrom?: number;
  /** The CI job's test results, applied to every session found. */
  jobResults?: TestResults;
  /** Loads only these stored sessions, without rescoring them. */
  only?: SessionFilter;
  /** Loads only the stored sessions that this picks. It is called once they are all scanned and indexed. */
  pick?(workspace: Workspace): SessionFilter;
}

export interface SessionSearchResult {
  sessions: IndexedSession[];
  /** The sessions found under each given path. */
  named: Map<string, IndexedSession[]>;
  errors: FileProblem[];
  /** False if a given path could not be used. */
  complete: boolean;
  /** Runs in which the agent never answered. Calling this rereads their logs. */
  unanswered(filters: Filters, isInWindow: (time: number) => boolean, allows: SessionAccess['allows']): UnansweredRun[];
}

/** The error for a path that can be read, but holds nothing to report on. */
export const NO_SESSION_YET_MESSAGE = 'no transcript with a task, and no metrics file';
