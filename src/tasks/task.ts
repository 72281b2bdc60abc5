import type { Prompt, Response, SessionEvent, Step } from '../session/session.ts';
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

export interface Check {
  kind: CheckKind;
  /** Null where the log does not show how it ended. */
  passed: boolean | null;
}

/** `config` is checked by some projects' tests and not by others'; `text` by none. */
export type FileKind = 'code' | 'config' | 'text';

export interface Change {
  path: string;
  kind: FileKind;
}

/** A step, with what it did for the task. */
export interface TaskStep extends Step {
  changes: Change[];
  /** The checks that ran after this step's own changes. */
  checks: Check[];
}

export const OUTCOMES = ['verified', 'completed', 'interrupted', 'unverified', 'failed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Task extends Segment {
  id: string;
  steps: TaskStep[];
  /** The last steps of the session's earlier tasks, which a claim in this one may rest on. */
  earlierSteps: TaskStep[];
  responses: Response[];
  /** What the agent said after its last step; null where the task ended before it could. */
  reply: Response | null;
  recordsSteps: boolean;
}
