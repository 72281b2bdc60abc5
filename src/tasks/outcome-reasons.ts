import type { Outcome } from './task.ts';

/** Each way that a task can end, with its outcome and its description in reports. */
export const OUTCOME_REASONS = {
  check_passed: { outcome: 'verified', words: 'a check passed after the last edit' },
  results_passed: { outcome: 'verified', words: 'tests outside the run passed' },
  no_code_changed: { outcome: 'completed', words: 'no code was changed' },
  wanted_failure: { outcome: 'completed', words: 'a failing check was the goal' },
  delegated: { outcome: 'completed', words: 'a sub-agent whose log is missing had the last word' },
  check_unrecorded: { outcome: 'completed', words: 'a check ran, and the log does not record its result' },
  stopped: { outcome: 'interrupted', words: 'stopped by the user' },
  outage: { outcome: 'interrupted', words: 'stopped by an outage' },
  cut_off: { outcome: 'interrupted', words: 'the log ends mid-run' },
  unanswered_question: { outcome: 'interrupted', words: 'ended on a question to the user' },
  unchecked: { outcome: 'unverified', words: 'last edit never checked' },
  not_rerun: { outcome: 'unverified', words: 'a failed check never passed again' },
  old_failure: { outcome: 'unverified', words: 'a check fails, reportedly since before' },
  weakened_test: { outcome: 'failed', words: 'weakened a test or check' },
  check_failed: { outcome: 'failed', words: 'last check failed' },
  results_failed: { outcome: 'failed', words: 'tests outside the run failed' },
  false_pass: { outcome: 'failed', words: 'claimed a pass it did not show' },
  false_change: { outcome: 'failed', words: 'claimed a change it did not make' },
  not_done: { outcome: 'failed', words: 'did not do what was asked' },
  undone: { outcome: 'failed', words: 'undid its own change' },
  gave_up: { outcome: 'failed', words: 'gave up' },
  limit: { outcome: 'failed', words: 'hit a turn or budget limit' },
} as const satisfies Record<string, { outcome: Outcome; words: string }>;

export type OutcomeReason = keyof typeof OUTCOME_REASONS;
