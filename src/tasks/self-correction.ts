import { head } from '../base/excerpt.ts';
import { lastPathSegment } from '../base/path.ts';
import { type Prompt, type SessionEvent, tookEffect } from '../session/session.ts';
import { isTestFile } from './changes.ts';
import { hasFailedCheck } from './checks.ts';
import type { Task, TaskStep } from './task.ts';

/** The first time in a turn that the agent checked its own work and then revised it. */
export interface SelfCorrection {
  /** The line of the message that the agent was working on. Null where the log starts after it. */
  after: number | null;
  /** That message told it to check and revise. */
  wasAsked: boolean;
}

const ASKS_FOR_REVISION =
  /\b(?:double[- ]check|self[- ]review|(?:review|check|verify) your (?:own )?(?:work|changes?|code|diff)|fix (?:any|whatever)\b|until (?:\S+ ){1,4}(?:pass(?:es)?|green))/i;
const REQUEST_LENGTH = 20_000;

/** A look at its diff, or at the whole of a file that it changed. To read a part is to find the place for the next edit. */
function isReviewStep(step: TaskStep, changed: Set<string>): boolean {
  if (step.toolKind === 'read') return !step.ranged && changed.has(lastPathSegment(step.paths[0] ?? ''));
  return step.invocations.some(({ program, args }) => program === 'git' && args[0] === 'diff');
}

/** `steps` are those of one turn. A red test that was written before the code is the plan, and no mistake. */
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
    // An edit that missed its place is followed by a read, which reviews nothing.
    hasJustReviewed = tookEffect(step) && isReviewStep(step, changed) && steps[at - 1]?.status !== 'failed';
  }
  return false;
}

/** Any message ends a turn, one typed into it too: what follows may be the person's doing. */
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
      wasAsked: ASKS_FOR_REVISION.test(head(prompt?.text ?? '', REQUEST_LENGTH)),
    }));
}
