import { firstChars } from '../base/excerpt.ts';
import { lastPathSegment } from '../base/path.ts';
import { tookEffect } from '../session/session.ts';
import { isTestFile } from './changes.ts';
import { hasFailedCheck } from './checks.ts';
import type { TaskStep, Turn } from './task.ts';

/** A turn in which the agent checked its own work and then revised it. */
export interface SelfCorrection {
  /** The message asked the agent to check and revise its work. */
  wasAsked: boolean;
}

const SELF_REVIEW_REQUEST_REGEX =
  /\b(?:double[- ]check|self[- ]review|(?:review|check|verify) your (?:own )?(?:work|changes?|code|diff)|fix (?:any|whatever)\b|until (?:\S+ ){1,4}(?:pass(?:es)?|green))/i;
const MAX_REQUEST_LENGTH = 20_000;

/**
 * True if the agent looks at its diff or reads the whole of a file that it changed. A partial read only locates the
 * next edit.
 */
function isReviewStep(step: TaskStep, changed: Set<string>): boolean {
  if (step.toolKind === 'read') return !step.ranged && changed.has(lastPathSegment(step.paths[0] ?? ''));
  return step.invocations.some(({ program, args }) => program === 'git' && args[0] === 'diff');
}

/** Whether one turn's steps edit again after a failed check or a review. A test written first does not count. */
function correctsItself(steps: TaskStep[]): boolean {
  const changed = new Set<string>();
  let hasChangedMoreThanTests = false;
  let isFailing = false;
  let hasJustReviewed = false;
  for (const [at, step] of steps.entries()) {
    const names = step.changes.map(({ path }) => lastPathSegment(path));
    const editsAgain = names.some((name) => changed.has(name));
    if (isFailing ? editsAgain || (names.length > 0 && hasChangedMoreThanTests) : hasJustReviewed && editsAgain)
      return true;
    for (const name of names) changed.add(name);
    hasChangedMoreThanTests ||= step.changes.some(({ path }) => !isTestFile(path));
    if (names.length > 0 || step.checks.some(({ passed }) => passed !== null))
      isFailing = changed.size > 0 && hasFailedCheck(step);
    // A read after a failed edit is not a review.
    hasJustReviewed = tookEffect(step) && isReviewStep(step, changed) && steps[at - 1]?.status !== 'failed';
  }
  return false;
}

export function findSelfCorrection({ intent, steps }: Turn): SelfCorrection | null {
  if (!correctsItself(steps)) return null;
  return { wasAsked: SELF_REVIEW_REQUEST_REGEX.test(firstChars(intent?.text ?? '', MAX_REQUEST_LENGTH)) };
}
