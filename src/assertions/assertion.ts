import { digest } from '../base/digest.ts';
import type { Invocation } from '../session/invocation.ts';
import type { EventLocation, Session } from '../session/session.ts';
import { describeUnparsedCause, findLastUnparsedStep } from '../session/unparsed.ts';
import type { TaskStep } from '../tasks/task.ts';

export const SEARCH_TARGETS = ['commands', 'edits', 'replies', 'output'] as const;
export type SearchTarget = (typeof SEARCH_TARGETS)[number];

/** Exactly one of `command_passed`, `touched`, `not_touched` and `never` is set. */
export interface Assertion {
  command_passed?: string;
  after?: string;
  touched?: string;
  not_touched?: string;
  never?: string;
  in?: SearchTarget[];
}

export const ASSERTION_STATUSES = ['passed', 'failed', 'no_data', 'not_applicable'] as const;

/** `reason` never quotes the transcript, because it ends up in `--no-text` files and CI logs. */
export interface Judgement {
  status: (typeof ASSERTION_STATUSES)[number];
  reason: string;
  line?: number;
  log?: string;
}

export interface AssertionResult extends Judgement {
  id: string;
}

export type AssertionEvaluator = (session: Session, steps: TaskStep[]) => Judgement;

export function searchTargetsOf(assertion: Assertion): SearchTarget[] {
  return SEARCH_TARGETS.filter((target) => assertion.in?.includes(target) ?? true);
}

export function describeAssertion(assertion: Assertion): string {
  const { command_passed, after, touched, not_touched, never } = assertion;
  if (command_passed) return `"${command_passed}" passes after the last edit${after ? ` of ${after}` : ''}`;
  if (never) return `/${never}/ never appears${assertion.in ? ` in ${searchTargetsOf(assertion).join(', ')}` : ''}`;
  return touched ? `${touched} is touched` : `${not_touched} is not touched`;
}

/** The id depends only on what is asserted, so stored results stay valid when an assertion's name or level changes. */
export function assertionId(assertion: Assertion): string {
  const rule = describeAssertion(assertion);
  // Scoring version 5 matched these glob characters literally. A different id discards its wrong results.
  return assertion.never || !/[{[?]/.test(rule) ? digest(rule) : digest(rule, 'glob');
}

export function createJudgement(status: Judgement['status'], reason: string, location?: EventLocation): Judgement {
  return { status, reason, ...(location && { line: location.line }), ...(location?.log && { log: location.log }) };
}

/** Returns `no_data` if a command could not be fully parsed. See `findLastUnparsedStep` for `from`. */
export function noDataIfUnparsed(steps: TaskStep[], from?: Invocation): Judgement | null {
  const unparsed = findLastUnparsedStep(steps, from);
  return unparsed && createJudgement('no_data', `this command ${describeUnparsedCause(unparsed.cause)}`, unparsed.step);
}

export const MISSING_LOG_REASON = "a sub-agent's log is missing";

/** The absence of something in the log proves nothing unless the log is complete. */
export function noDataIfLogIncomplete(session: Session, steps: TaskStep[], otherwise: Judgement): Judgement {
  const delegation = steps.find((step) => step.lacksSubAgentLog);
  if (delegation) return createJudgement('no_data', MISSING_LOG_REASON, delegation);
  if (session.damagedLines.length > 0) return createJudgement('no_data', 'some lines of the log could not be read');
  return session.recordsSteps ? otherwise : createJudgement('no_data', 'the log holds no tool calls');
}
