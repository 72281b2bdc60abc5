import { head } from '../../base/excerpt.ts';
import { spansBetween } from '../tags.ts';

/**
 * Messages that harnesses such as OpenHands and Terminus send as the user, to keep the agent going or to reject a badly
 * formatted reply.
 */
const NOTICE =
  /^(?:Please continue (?:working )?on (?:the task on )?whatever approach|Previous response had (?:parsing errors|warnings)|(?:New Terminal Output|Current terminal state):|Here are the answers the other agent provided|Please always provide EXACTLY ONE action|\[ERROR\] You did not use a tool)/;

export function isHarnessNotice(text: string): boolean {
  return NOTICE.test(head(text, 200).trimStart());
}

function between(text: string, open: string, close: string): string | null {
  const [span] = spansBetween(text, open, close);
  return span?.inner.trim() ?? null;
}

export function terminusTask(text: string): string | null {
  return between(text, '\nTask Description:\n', '\nCurrent terminal state:');
}

/** Extracts the task from a harness's prompt template. */
export function wrappedRequest(text: string): string | null {
  return (
    terminusTask(text) ??
    between(text, 'Consider the following PR description:', '</pr_description>') ??
    between(text, '<pr_description>', '</pr_description>') ??
    between(text, '<issue_description>', '</issue_description>') ??
    between(text, 'Please solve this issue:', '\nYou can execute bash commands')
  );
}
