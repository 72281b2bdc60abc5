import { firstChars } from '../../base/excerpt.ts';
import type { StepStatus } from '../../session/session.ts';
import { findTagContent } from '../tags.ts';
import { isInterruption, withoutInjectedTags } from './user-text.ts';

const USER_REJECTION_REGEX = /^The user doesn't want to (?:proceed|take this action)/;
const FEEDBACK_PREFIX_REGEX = /To tell you how to proceed, the user said:|the following reason[^:\n]{0,40}:/;

/** Errors that mean the tool never ran: a sibling call failed, or a hook or permission rule blocked it. */
const TOOL_NEVER_RAN_REGEX =
  /^(?:<tool_use_error>)?(?:Sibling tool call errored|Cancelled: parallel tool call|Tool permission request failed|Permission (?:to use|for this action)|This command requires approval|Claude requested permissions|(?:Error: )?Hook |PreToolUse:|\S+ operation blocked by hook|\S+ is temporarily unavailable, so auto mode)/;

export function parseResultStatus(isError: boolean, text: string): StepStatus {
  if (!isError) return 'ok';
  if (USER_REJECTION_REGEX.test(text)) return 'rejected';
  return isInterruption(text) || TOOL_NEVER_RAN_REGEX.test(firstChars(text, 200)) ? 'cancelled' : 'failed';
}

export function extractRejectionFeedback(text: string): string | null {
  const marker = FEEDBACK_PREFIX_REGEX.exec(text);
  if (!marker) return null;
  const feedback = withoutInjectedTags(text.slice(marker.index + marker[0].length))
    .split("\n\nNote: The user's next message")[0]
    ?.trim();
  // The button that declines a question fills this field with boilerplate.
  return !feedback || feedback.startsWith('The user wants to clarify these questions') ? null : feedback;
}

export function parseBackgroundCommandId(text: string): string | null {
  return /^Command [^\n]{0,80}\bbackground\w*(?: by user)? (?:with |\()ID: ([\w-]+)/.exec(text)?.[1] ?? null;
}

export function parseSubAgentId(text: string): string | null {
  return /\bagentId: ([\w-]+)/.exec(text)?.[1] ?? null;
}

export interface BackgroundCommandExit {
  id: string;
  passed: boolean;
  output: string | null;
}

/** Reads how a background command ended, from a notification or from the result of polling it. */
export function parseBackgroundExit(text: string, askedId: string | null): BackgroundCommandExit | null {
  const id = findTagContent(text, 'task-id') ?? findTagContent(text, 'task_id') ?? askedId;
  const code = findTagContent(text, 'exit_code') ?? /exit code (\d+)/.exec(findTagContent(text, 'summary') ?? '')?.[1];
  if (id === null || code === undefined) return null;
  return { id, passed: code === '0', output: findTagContent(text, 'output') ?? findTagContent(text, 'stdout') };
}
