import { findRetryLoops } from '../../../antipatterns/retry-loop.ts';
import { firstChars, truncate } from '../../../base/excerpt.ts';
import { oneLine } from '../../../base/one-line.ts';
import { redactSecrets } from '../../../redaction/patterns.ts';
import { findUnbackedPassClaim } from '../../../tasks/claims.ts';
import type { Task, TaskStep } from '../../../tasks/task.ts';

const MAX_QUOTE_LENGTH = 100;
/** Redact more text than is quoted, so that truncation cannot leave half of a secret. */
const MAX_LENGTH_TO_REDACT = 1000;

/** A note for the agent. It states a fact, and never gives an instruction. */
export interface Nudge {
  /** The deduplication key: nudges about the same thing share it. */
  about: string;
  note: string;
}

function quoteStep({ description, tool }: TaskStep): string {
  return `\`${truncate(redactSecrets(oneLine(firstChars(description || tool, MAX_LENGTH_TO_REDACT))), MAX_QUOTE_LENGTH).replaceAll('`', "'")}\``;
}

/** The length of the retry loop that ends with the latest attempt at this call, or 0 if there is none. */
export function countFailedTries(task: Task, { signature }: TaskStep): number {
  const lastTry = task.steps.findLast((step) => step.signature === signature && step.thread === null);
  const loops = findRetryLoops(task, { limit: 0 });
  return loops.find(({ evidence }) => evidence.at(-1) === lastTry)?.actual ?? 0;
}

export function retryNudge(step: TaskStep, tries: number): Nudge {
  return {
    about: `retry ${step.signature}`,
    note: `The call ${quoteStep(step)} has now failed ${tries} times with nothing changed in between.`,
  };
}

/**
 * Notes an unsupported claim that tests or a build pass. Only the log's end is read, so it covers no earlier steps.
 */
export function unbackedClaimNudge(task: Task): Nudge | null {
  const claim = findUnbackedPassClaim(task);
  const step = claim?.evidence.at(-1);
  if (!claim || !step) return null;
  const [claimed, run] = claim.kind === 'test' ? ['the tests pass', 'test run'] : ['the build passes', 'build'];
  const gap =
    claim.gap === 'failed' && claim.evidence.length === 1
      ? `the last ${run}, ${quoteStep(step)}, failed`
      : `the log shows no ${run} after the last code edit, ${quoteStep(step)}`;
  return { about: `claim ${step.time} ${step.signature}`, note: `The reply says that ${claimed}, but ${gap}.` };
}
