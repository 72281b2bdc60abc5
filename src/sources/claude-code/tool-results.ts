import { head } from '../../base/excerpt.ts';
import type { StepStatus } from '../../session/session.ts';
import { tagContent } from '../tags.ts';
import { isInterruption, withoutWrappers } from './user-text.ts';

const REJECTION = /^The user doesn't want to (?:proceed|take this action)/;
const FEEDBACK_PREFIX = /To tell you how to proceed, the user said:|the following reason[^:\n]{0,40}:/;

/** Errors that mean the tool never ran: a sibling call failed, or a hook or permission rule blocked it. */
const NEVER_RAN =
  /^(?:<tool_use_error>)?(?:Sibling tool call errored|Cancelled: parallel tool call|Tool permission request failed|Permission (?:to use|for this action)|This command requires approval|Claude requested permissions|(?:Error: )?Hook |PreToolUse:|\S+ operation blocked by hook|\S+ is temporarily unavailable, so auto mode)/;

export function resultStatusOf(isError: boolean, text: string): StepStatus {
  if (!isError) return 'ok';
  if (REJECTION.test(text)) return 'rejected';
  return isInterruption(text) || NEVER_RAN.test(head(text, 200)) ? 'cancelled' : 'failed';
}

export function rejectionFeedback(text: string): string | null {
  const marker = FEEDBACK_PREFIX.exec(text);
  if (!marker) return null;
  const feedback = withoutWrappers(text.slice(marker.index + marker[0].length))
    .split("\n\nNote: The user's next message")[0]
    ?.trim();
  // The button that declines a question fills this field with boilerplate.
  return !feedback || feedback.startsWith('The user wants to clarify these questions') ? null : feedback;
}

export function backgroundIdOf(text: string): string | null {
  return /^Command [^\n]{0,80}\bbackground\w*(?: by user)? (?:with |\()ID: ([\w-]+)/.exec(text)?.[1] ?? null;
}

export function agentIdOf(text: string): string | null {
  return /\bagentId: ([\w-]+)/.exec(text)?.[1] ?? null;
}

export interface BackgroundEnd {
  id: string;
  passed: boolean;
  output: string | null;
}

/** Reads how a background command ended, from a notification or from the result of polling it. */
export function backgroundEndOf(text: string, askedId: string | null): BackgroundEnd | null {
  const id = tagContent(text, 'task-id') ?? tagContent(text, 'task_id') ?? askedId;
  const code = tagContent(text, 'exit_code') ?? /exit code (\d+)/.exec(tagContent(text, 'summary') ?? '')?.[1];
  if (id === null || code === undefined) return null;
  return { id, passed: code === '0', output: tagContent(text, 'output') ?? tagContent(text, 'stdout') };
}
