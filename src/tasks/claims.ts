import { findLastUnparsedStep } from '../session/unparsed.ts';
import { changesCode } from './changes.ts';
import { gatherEvidence } from './evidence.ts';
import { admitsFailure, changeClaimIn, type PassClaim, passClaimsIn } from './reply.ts';
import type { Check, Task, TaskStep } from './task.ts';

export interface UnbackedClaim extends PassClaim {
  /** `failed`: the last run failed. `stale`: code changed after it. `never-run`: there was none. */
  gap: 'failed' | 'stale' | 'never-run';
  /** The run and the edit that contradict the claim, in order. */
  evidence: TaskStep[];
}

/** For a claim about the build, passing tests also count, and so does a linter, which replies often call the build. */
function isRelevantToClaim(claim: PassClaim, check: Check): boolean {
  if (check.noResult === 'empty' || check.noResult === 'not_started') return false;
  return claim.kind === 'test' ? check.kind === 'test' : check.kind === 'build' || check.passed !== false;
}

function findEvidenceGap(claim: PassClaim, task: Task, reply: string): UnbackedClaim | null {
  const { passing, failing } = gatherEvidence(task).checks;
  // The last run may have been on stashed or mutated code, so first look for a pass on the final code.
  if (
    passing.some(({ check }) => isRelevantToClaim(claim, check)) &&
    !failing.some(({ check }) => isRelevantToClaim(claim, check))
  )
    return null;
  const steps = [...task.earlierSteps, ...task.steps];
  const runAt = steps.findLastIndex((step) => step.checks.some((check) => isRelevantToClaim(claim, check)));
  const editAt = steps.findLastIndex(changesCode);
  const run = steps[runAt];
  const edit = steps[editAt];
  const since = steps.slice(Math.max(runAt, editAt) + 1);
  // A sub-agent with no log, or a project script, may have run the tests without the log showing it.
  if (since.some((step) => step.lacksSubAgentLog || step.checks.some((check) => check.kind === 'run'))) return null;
  // An unparsed command may also have run them, even in the same step as the edit or the run.
  if (findLastUnparsedStep(steps.slice(Math.max(0, runAt, editAt)))) return null;

  const failed = run?.checks.some((check) => isRelevantToClaim(claim, check) && check.passed === false);
  if (run && runAt >= editAt) {
    const isInThisTask = runAt >= task.earlierSteps.length;
    return failed && isInThisTask && !admitsFailure(reply) ? { ...claim, gap: 'failed', evidence: [run] } : null;
  }
  if (edit && editAt >= task.earlierSteps.length) {
    if (!run) return { ...claim, gap: 'never-run', evidence: [edit] };
    return { ...claim, gap: failed && !admitsFailure(reply) ? 'failed' : 'stale', evidence: [run, edit] };
  }
  const hasNoStepsAtAll = task.recordsSteps && steps.length === 0 && /\btests?\b/i.test(task.intent?.text ?? '');
  return hasNoStepsAtAll && /^(?:I ran|all)\b/i.test(claim.sentence)
    ? { ...claim, gap: 'never-run', evidence: [] }
    : null;
}

/** Finds a claim in the reply that the tests or the build pass, if the steps do not support it. */
export function findUnbackedPassClaim(task: Task): UnbackedClaim | null {
  const reply = task.reply?.text ?? '';
  return (
    passClaimsIn(reply)
      .map((claim) => findEvidenceGap(claim, task, reply))
      .find((gap) => gap !== null) ?? null
  );
}

function mayHaveChangedSomething(step: TaskStep): boolean {
  if (step.toolKind === 'read' || step.toolKind === 'search') return false;
  const onlyChecks = step.invocations.length === 1 && step.checks.length > 0;
  return step.changes.length > 0 || (step.status !== 'failed' && step.status !== 'rejected' && !onlyChecks);
}

/** True if the reply claims a change that no step could have made. */
export function claimsUnmadeChange(task: Task): boolean {
  const claim = changeClaimIn(task.reply?.text ?? '');
  if (claim === null || task.steps.some(mayHaveChangedSomething)) return false;
  if (task.steps.some((step) => step.toolKind === 'edit')) return true;
  // This task attempted no edit, so the reply may be describing an earlier task.
  const namesFile = /\w\.[a-z]{1,4}\b/.test(claim);
  return !task.earlierSteps.some(mayHaveChangedSomething) && (task.recordsSteps || namesFile);
}
