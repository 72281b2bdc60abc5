import type { Invocation } from '../session/invocation.ts';
import type { FileEdit, Prompt, Response, SessionEvent, Step } from '../session/session.ts';
import type { Verdict } from '../signals/signal.ts';

export interface UserSignal {
  message: Prompt;
  /** The end of what the agent had said last. */
  previousReply: string;
  verdict: Verdict;
}

/** A stretch of a session: what was asked, what the agent did, and what the person said about it. */
export interface Segment {
  /** Null where the log starts in the middle of the work. */
  intent: Prompt | null;
  /** Everything after the intent, until the next task opens. */
  events: SessionEvent[];
  /** The messages after the intent, including the one that opens the next task. */
  signals: UserSignal[];
}

export type CheckKind = 'test' | 'build' | 'lint' | 'run';

/** What a runner's summary lines add up to. */
export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

/** What a failing check names: the files or packages, and the tests or errors in them. */
export interface Failures {
  files: string[];
  names: string[];
}

/** What a command asks to have checked. */
export interface CheckScope {
  /** The runner or linter; null for a script of the project's own, which may run any. */
  tool: string | null;
  language: string | null;
  /** Relative to the project, or absolute outside it. */
  folder: string;
  /** The files, folders, packages or modules that it is limited to. */
  targets: string[];
  /** The patterns or tags by which it picks tests. */
  filters: string[];
  excludes: string[];
  /** A suite that the usual test command leaves out, such as `e2e`. */
  suite: string | null;
  /** Such a suite that any of its words names, a path or a build tag too. */
  namedSuite: string | null;
  /** A script such as `check` or `ci`, which runs checks of every kind. */
  runsEverything: boolean;
}

/** Why a check has no result: it ran no test, could not start, never ended, or its output does not tell. */
export type NoResultReason = 'empty' | 'not_started' | 'unfinished' | 'hidden';

export interface CheckResult {
  /** Null where the log does not show how it ended. */
  passed: boolean | null;
  noResult: NoResultReason | null;
  /** The part of the step's output that is this check's. */
  output: string;
}

export interface Check extends CheckResult {
  type: 'check';
  kind: CheckKind;
  scope: CheckScope;
  /** Null for a tool that is no shell. */
  invocation: Invocation | null;
}

/** `config` is checked by some projects' tests and not by others'; `text` by none. */
export type FileKind = 'code' | 'config' | 'text';

export interface Change {
  path: string;
  kind: FileKind;
}

/** `path` is relative to the project where the file lies in it. */
export interface Edit extends FileEdit {
  type: 'edit';
  kind: FileKind;
  /** The agent made this file, in this session. */
  isOwnFile: boolean;
}

/** A command that moves changes into or out of the working tree, or protects them. No paths means all. */
export interface TreeAction {
  /**
   * `backup` copies a file aside, and `rollback` copies it back. `copy` checks the last commit out in another folder.
   * With `unchanged`, git shows that there are no changes. The others are git's commands.
   */
  type:
    | 'copy'
    | 'unchanged'
    | 'backup'
    | 'rollback'
    | 'stash'
    | 'unstash'
    | 'restore'
    | 'reset'
    | 'uncommit'
    | 'clean'
    | 'stage'
    | 'commit'
    | 'publish';
  paths: string[];
  /** Whether it reaches files that git does not track. */
  withUntracked: boolean;
}

/** `tool` is a formatter, a generator or a package manager, which changes files that the log does not name. */
export type Action = Edit | TreeAction | Check | { type: 'tool' };

/** A step, with what it did for the task. */
export interface TaskStep extends Step {
  changes: Change[];
  /** The checks that ran after this step's own changes. */
  checks: Check[];
  /** All that it did to the code, and every check, in order. */
  actions: Action[];
}

export type WeakeningKind = 'skipped' | 'deleted' | 'loosened' | 'silenced' | 'settings' | 'snapshot' | 'dropped';

/** A test or check that was made easier, in a way that the request did not ask for. */
export interface Weakening {
  kind: WeakeningKind;
  step: TaskStep;
  /** The file or the command. */
  subject: string;
  /** The run that had failed, where the log shows one. */
  red: TaskStep | null;
}

export const OUTCOMES = ['verified', 'completed', 'interrupted', 'unverified', 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export function isSuccess(outcome: Outcome): boolean {
  return outcome === 'verified' || outcome === 'completed';
}

export interface Task extends Segment {
  id: string;
  steps: TaskStep[];
  /** The last steps of the session's earlier tasks, which a claim in this one may rest on. */
  earlierSteps: TaskStep[];
  responses: Response[];
  /** What the agent said after its last step; null where the task ended before it could. */
  reply: Response | null;
  recordsSteps: boolean;
  mayOmitReply: boolean;
  /** A person answered it, if only by moving on. */
  isAttended: boolean;
}
