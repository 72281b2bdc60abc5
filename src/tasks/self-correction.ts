import { firstChars } from '../base/excerpt.ts';
import { lastPathSegment } from '../base/path.ts';
import { type Prompt, type SessionEvent, tookEffect } from '../session/session.ts';
import { isTestFile } from './changes.ts';
import { hasFailedCheck } from './checks.ts';
import type { Task, TaskStep } from './task.ts';

/** The first time in a turn that the agent checked its own work and then revised it. */
export interface SelfCorrection {
  /** The line of the message that the agent was working on, or null if the log starts after it. */
  after: number | null;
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

/** One item per turn with a self-correction. Every message starts a turn, as it may prompt the next changes. */
export function selfCorrectionsIn({ intent, events, steps }: Task): SelfCorrection[] {
  const taskSteps = new Set<SessionEvent>(steps);
  const turns: { prompt: Prompt | null; steps: TaskStep[] }[] = [{ prompt: intent, steps: [] }];
  for (const event of events) {
    if (event.kind === 'prompt') turns.push({ prompt: event, steps: [] });
    else if (taskSteps.has(event)) turns.at(-1)?.steps.push(event as TaskStep);
  }
  return turns
    .filter((turn) => correctsItself(turn.steps))
    .map(({ prompt }) => ({
      after: prompt?.line ?? null,
      wasAsked: SELF_REVIEW_REQUEST_REGEX.test(firstChars(prompt?.text ?? '', MAX_REQUEST_LENGTH)),
    }));
}
