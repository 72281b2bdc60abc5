import { retryLoop } from '../../../antipatterns/retry-loop.ts';
import { head, oneLine, truncate } from '../../../base/excerpt.ts';
import { redactPatterns } from '../../../redaction/patterns.ts';
import { unbackedPassClaim } from '../../../tasks/claims.ts';
import type { Task, TaskStep } from '../../../tasks/task.ts';

const QUOTED_LENGTH = 100;
/** Redact more text than is quoted, so that truncation cannot leave half of a secret. */
const REDACTED_LENGTH = 1000;

/** A note for the agent. It states a fact, and never gives an instruction. */
export interface Nudge {
  /** The deduplication key: nudges about the same thing share it. */
  about: string;
  note: string;
}

function quoteStep({ description, tool }: TaskStep): string {
  return `\`${truncate(redactPatterns(oneLine(head(description || tool, REDACTED_LENGTH))), QUOTED_LENGTH).replaceAll('`', "'")}\``;
}

/** The length of the retry loop that ends with the latest attempt at this call, or 0 if there is none. */
export function countFailedTries(task: Task, { signature }: TaskStep): number {
  const lastTry = task.steps.findLast((step) => step.signature === signature && step.thread === null);
  const loops = retryLoop.precise(task, { limit: 0 });
  return loops.find(({ evidence }) => evidence.at(-1) === lastTry)?.actual ?? 0;
}

export function retryNudge(step: TaskStep, tries: number): Nudge {
  return {
    about: `retry ${step.signature}`,
    note: `The call ${quoteStep(step)} has now failed ${tries} times with nothing changed in between.`,
  };
}

/**
 * Only the end of the log is available, so the note claims nothing about what happened before the step that it quotes.
 */
export function claimNudge(task: Task): Nudge | null {
  const claim = unbackedPassClaim(task);
  const step = claim?.evidence.at(-1);
  if (!claim || !step) return null;
  const [claimed, run] = claim.kind === 'test' ? ['the tests pass', 'test run'] : ['the build passes', 'build'];
  const gap =
    claim.gap === 'failed' && claim.evidence.length === 1
      ? `the last ${run}, ${quoteStep(step)}, failed`
      : `the log shows no ${run} after the last code edit, ${quoteStep(step)}`;
  return { about: `claim ${step.time} ${step.signature}`, note: `The reply says that ${claimed}, but ${gap}.` };
}
