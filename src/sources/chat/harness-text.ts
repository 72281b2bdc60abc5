import { firstChars } from '../../base/excerpt.ts';
import { spansBetween } from '../tags.ts';

/**
 * Messages that harnesses such as OpenHands and Terminus send as the user, to keep the agent going or to reject a badly
 * formatted reply.
 */
const HARNESS_NOTICE_REGEX =
  /^(?:Please continue (?:working )?on (?:the task on )?whatever approach|Previous response had (?:parsing errors|warnings)|(?:New Terminal Output|Current terminal state):|Here are the answers the other agent provided|Please always provide EXACTLY ONE action|\[ERROR\] You did not use a tool)/;

export function isHarnessNotice(text: string): boolean {
  return HARNESS_NOTICE_REGEX.test(firstChars(text, 200).trimStart());
}

function textBetween(text: string, open: string, close: string): string | null {
  const [span] = spansBetween(text, open, close);
  return span?.inner.trim() ?? null;
}

export function extractTerminusTask(text: string): string | null {
  return textBetween(text, '\nTask Description:\n', '\nCurrent terminal state:');
}

export function extractTaskFromTemplate(text: string): string | null {
  return (
    extractTerminusTask(text) ??
    textBetween(text, 'Consider the following PR description:', '</pr_description>') ??
    textBetween(text, '<pr_description>', '</pr_description>') ??
    textBetween(text, '<issue_description>', '</issue_description>') ??
    textBetween(text, 'Please solve this issue:', '\nYou can execute bash commands')
  );
}
