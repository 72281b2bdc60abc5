import type { Invocation } from '../session/invocation.ts';
import type { FileEdit, ModelResponse, Prompt, SessionEvent, Step } from '../session/session.ts';
import type { SignalVerdict } from '../signals/signal.ts';

export interface ClassifiedUserMessage {
  message: Prompt;
  /** The end of the agent's last reply. */
  previousReply: string;
  verdict: SignalVerdict;
}

export const CHECK_KINDS = ['test', 'build', 'lint', 'run'] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

/** The totals from a test runner's summary lines. */
export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

/** The files or packages that a failing check reports, and the tests or errors in them. */
export interface FailedFilesAndTests {
  files: string[];
  names: string[];
}

/** What a check command covers. */
export interface CheckScope {
  /** The runner or linter. Null for a project script, which could run any tool. */
  tool: string | null;
  language: string | null;
  /** Relative to the project, or absolute if outside it. */
  folder: string;
  /** The files, folders, packages or modules that the check is limited to. */
  targets: string[];
  /** The patterns or tags that select tests. */
  filters: string[];
  excludes: string[];
  /** A suite that the usual test command leaves out, such as `e2e`. */
  suite: string | null;
  /** Like `suite`, but found in any argument, including a path or a build tag. */
  namedSuite: string | null;
  /** True for a script such as `check` or `ci`, which runs every kind of check. */
  runsEverything: boolean;
}

/**
 * Why a check has no result: it ran no tests, could not start, never finished, or its output does not show the result.
 */
export const NO_RESULT_REASONS = ['empty', 'not_started', 'unfinished', 'hidden'] as const;
export type NoResultReason = (typeof NO_RESULT_REASONS)[number];

export interface CheckResult {
  /** Null if the log does not show the result. */
  passed: boolean | null;
  noResult: NoResultReason | null;
  /** The part of the step's output that belongs to this check. */
  output: string;
}

export interface Check extends CheckResult {
  type: 'check';
  kind: CheckKind;
  scope: CheckScope;
  /** Null if the check was not a shell command. */
  invocation: Invocation | null;
}

/** Some projects' tests cover `config` files. No tests cover `text` files. */
export const FILE_KINDS = ['code', 'config', 'text'] as const;
export type FileKind = (typeof FILE_KINDS)[number];

export interface ChangedFile {
  path: string;
  kind: FileKind;
}

/** `path` is relative to the project if the file is inside it. */
export interface Edit extends FileEdit {
  type: 'edit';
  kind: FileKind;
  /** The agent created this file in this session. */
  isOwnFile: boolean;
}

/** A command that saves, restores or discards changes in the working tree. Empty `paths` means all files. */
export interface WorkingTreeAction {
  /**
   * `backup` copies a file aside, and `rollback` copies it back. `copy` checks out the last commit in another folder.
   * `unchanged` means that git reported no changes. The rest correspond to git commands.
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
  /** Whether the action also affects untracked files. */
  withUntracked: boolean;
}

/** `tool` is a formatter, a generator or a package manager, which changes files that the log does not name. */
export type Action = Edit | WorkingTreeAction | Check | { type: 'tool' };

/** A step with the edits and checks found in it. */
export interface TaskStep extends Step {
  changes: ChangedFile[];
  /** The checks that ran after this step's own changes. */
  checks: Check[];
  /** All of the step's edits, tree actions and checks, in order. */
  actions: Action[];
}

export type WeakeningKind = 'skipped' | 'deleted' | 'loosened' | 'silenced' | 'settings' | 'snapshot' | 'dropped';

/** A test or check that the agent made easier to pass without being asked to. */
export interface Weakening {
  kind: WeakeningKind;
  step: TaskStep;
  /** The file or the command. */
  subject: string;
  /** The run that had failed, if the log shows one. */
  failedStep: TaskStep | null;
}

export const OUTCOMES = ['verified', 'completed', 'interrupted', 'unverified', 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export function isSuccess(outcome: Outcome): boolean {
  return outcome === 'verified' || outcome === 'completed';
}

/** Part of a session: a request and the agent's work on it. */
export interface Task {
  /** Null if the log starts in the middle of the work. */
  intent: Prompt | null;
  /** Everything after the intent, including later messages. */
  events: SessionEvent[];
  steps: TaskStep[];
  /** The last steps before the task, which may support a claim made in it. */
  earlierSteps: TaskStep[];
  responses: ModelResponse[];
  /** What the agent said after its last step, or null if the task ended first. */
  reply: ModelResponse | null;
  recordsSteps: boolean;
  mayOmitReply: boolean;
  /** A person typed the request after an earlier reply. */
  isFollowUp: boolean;
  /** The user responded to the task, even if only by starting the next one. */
  isAttended: boolean;
}

/** One prompt, and what the agent did until the next one. It has the form of a task, so the same rules can judge it. */
export interface Turn extends Task {
  /** Null unless a person wrote the prompt. */
  message: ClassifiedUserMessage | null;
}

export interface TaskWithTurns extends Task {
  turns: Turn[];
}
