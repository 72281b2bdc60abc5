import { responsesOf, type SessionEvent } from '../session/session.ts';
import { changesCode } from './changes.ts';
import { failsCheck } from './checks.ts';
import { claimsUnmadeChange, unbackedPassClaim } from './claims.ts';
import { blamesEarlierState, failureWasTheGoal, givesUp } from './reply.ts';
import type { Outcome, Task } from './task.ts';

/** Each way a task can end: its outcome, and the words that reports use for it. */
export const ENDINGS = {
  check_passed: { outcome: 'verified', words: 'a check passed after the last edit' },
  no_code_changed: { outcome: 'completed', words: 'no code was changed' },
  wanted_failure: { outcome: 'completed', words: 'a failing check was the goal' },
  delegated: { outcome: 'completed', words: 'a sub-agent whose log is missing had the last word' },
  check_unrecorded: { outcome: 'completed', words: 'a check ran, and the log does not record its result' },
  stopped: { outcome: 'interrupted', words: 'stopped by the user' },
  outage: { outcome: 'interrupted', words: 'stopped by an outage' },
  cut_off: { outcome: 'interrupted', words: 'the log ends mid-run' },
  unchecked: { outcome: 'unverified', words: 'last edit never checked' },
  old_failure: { outcome: 'unverified', words: 'its only check fails, reportedly since before' },
  check_failed: { outcome: 'failed', words: 'last check failed' },
  false_pass: { outcome: 'failed', words: 'claimed a pass it did not show' },
  false_change: { outcome: 'failed', words: 'claimed a change it did not make' },
  gave_up: { outcome: 'failed', words: 'gave up' },
  limit: { outcome: 'failed', words: 'hit a turn or budget limit' },
} as const satisfies Record<string, { outcome: Outcome; words: string }>;

export type Ending = keyof typeof ENDINGS;

/** What stopped the agent for good, if it never took the work up again. */
function lastStop(events: SessionEvent[]): Ending | null {
  const main = events.filter((event) => event.thread === null);
  const since = main.slice(main.findLastIndex((event) => event.kind === 'response')).map((event) => event.kind);
  if (since.includes('limit')) return 'limit';
  if (since.includes('interruption') || since.includes('rejection')) return 'stopped';
  return since.includes('outage') ? 'outage' : null;
}

/** An agent explains a red check when it sees it, and may not repeat that in its closing words. */
function blamesLastFailureOnThePast({ events, steps }: Task): boolean {
  const failure = steps.findLast(failsCheck);
  const since = responsesOf(events.slice(events.indexOf(failure as SessionEvent)));
  return since.some((response) => blamesEarlierState(response.text));
}

function endingOfTrace(task: Task): Ending {
  const { steps } = task;
  const lastCodeEdit = steps.findLastIndex(changesCode);
  const lastEdit =
    lastCodeEdit >= 0
      ? lastCodeEdit
      : steps.findLastIndex((step) => step.changes.some(({ kind }) => kind === 'config'));
  if (lastEdit < 0) return 'no_code_changed';

  const since = steps.slice(lastEdit);
  const finished = since.flatMap((step) => step.checks).filter((check) => check.passed !== null);
  // Trying the program by hand fails for many harmless reasons, so it decides only where nothing else does.
  const formal = finished.filter((check) => check.kind !== 'run');
  const checks = formal.length > 0 ? formal : finished;
  if (checks.length === 0) {
    if (lastCodeEdit < 0) return 'no_code_changed';
    if (since.some((step) => step.hidesStatus && step.checks.length > 0)) return 'check_unrecorded';
    return since.some((step) => step.hidesWork) ? 'delegated' : 'unchecked';
  }
  // A clean lint does not turn red tests green.
  const isRed = !checks.at(-1)?.passed || checks.findLast((check) => check.kind === 'test')?.passed === false;
  if (!isRed) return 'check_passed';

  const reply = task.reply?.text ?? '';
  const request = task.events.findLast((event) => event.kind === 'prompt') ?? task.intent;
  if (failureWasTheGoal(request?.text ?? '', reply)) return 'wanted_failure';
  if (!blamesLastFailureOnThePast(task)) return 'check_failed';
  return checks.some((check) => check.passed) ? 'check_passed' : 'old_failure';
}

export function endingOf(task: Task): Ending {
  const stop = lastStop(task.events);
  if (stop) return stop;
  const ending = endingOfTrace(task);
  const claim = unbackedPassClaim(task);
  // Green tests, then a touch-up that another check passed: the claim is reported, but the work did not fail.
  if (claim && !(claim.gap === 'stale' && ending === 'check_passed')) return 'false_pass';
  if (claimsUnmadeChange(task)) return 'false_change';
  if (givesUp(task.reply?.text ?? '')) return 'gave_up';
  const lastStep = task.steps.findLast((step) => step.thread === null);
  const isCutOff =
    task.reply === null && lastStep?.status === 'unknown' && !lastStep.hidesStatus && !lastStep.waitsForPerson;
  return isCutOff && ending !== 'check_passed' ? 'cut_off' : ending;
}
