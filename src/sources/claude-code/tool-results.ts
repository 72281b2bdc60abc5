import { firstChars } from '../../base/excerpt.ts';
import type { StepStatus } from '../../session/session.ts';
import { isInterruption, withoutInjectedTags } from './user-text.ts';

const USER_REJECTION_REGEX = /^The user doesn't want to (?:proceed|take this action)/;
const FEEDBACK_PREFIX_REGEX =
  /To tell you how to proceed, the user said:|\bThe user said:|the following reason[^:\n]{0,40}:/;

/** Errors that mean the tool never ran: a sibling call failed, or a hook or permission rule blocked it. */
const TOOL_NEVER_RAN_REGEX =
  /^(?:<tool_use_error>)?(?:Sibling tool call errored|Cancelled: parallel tool call|Permission (?:to use|for this (?:action|tool use|command))|Claude requested permissions|(?:Error: )?Hook |PreToolUse:|\S+ is temporarily unavailable, so auto mode)/;

/** `denialKind` is logged by newer versions, and says more reliably than the text that the call never ran. */
export function parseResultStatus(isError: boolean, text: string, denialKind: string | null = null): StepStatus {
  if (denialKind !== null) return denialKind === 'user-rejected' ? 'rejected' : 'cancelled';
  if (!isError) return 'ok';
  if (USER_REJECTION_REGEX.test(text)) return 'rejected';
  if (text.startsWith('Permission for this') && text.includes('The user said:')) return 'rejected';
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

export function parseSubAgentId(text: string): string | null {
  return /\bagentId: ([\w-]+)/.exec(text)?.[1] ?? null;
}
