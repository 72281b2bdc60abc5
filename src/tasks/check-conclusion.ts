import { lastPathSegment } from '../base/path.ts';
import { responsesOf } from '../session/session.ts';
import { describeUnparsedCause, findLastUnparsedStep, type UnparsedStep } from '../session/unparsed.ts';
import { isTestFile } from './changes.ts';
import { onlyCompiles } from './check-commands.ts';
import {
  failsOnlyOnMissingService,
  isTestNamedIn,
  parseFailures,
  parseTestCounts,
  someTestsPassed,
} from './check-output.ts';
import type { CheckRun } from './code-state.ts';
import { type Conclusion, makeConclusion } from './conclusion.ts';
import type { Evidence } from './evidence.ts';
import { saysFailureIsExpected, saysFailureIsPreExisting } from './reply.ts';
import { acceptsKnownFailures, asksForFailingTest, asksToFixChecks, asksToRunTests } from './request.ts';
import type { CheckKind, NoResultReason, Task } from './task.ts';
import { failedOnOriginalCode } from './verification.ts';

const CHECK_NOUNS: Record<CheckKind, string> = { test: 'test run', build: 'build', lint: 'lint check', run: 'run' };
const NO_RESULT_PHRASES: Record<NoResultReason, string> = {
  empty: 'ran no test',
  not_started: 'could not run',
  unfinished: 'never finished',
  hidden: 'does not show its result',
};

/**
 * Searches every response after the check, because an agent may explain a failure at once and not repeat it in its
 * final reply.
 */
function isReportedAsPreExisting({ events }: Task, { step }: CheckRun): boolean {
  return responsesOf(events.slice(events.indexOf(step))).some((response) => saysFailureIsPreExisting(response.text));
}

/**
 * A failure is excused if a service is missing, or if it also happens without the changes and the task was not to fix
 * it.
 */
function isFailureExcused(failing: CheckRun, task: Task, { history }: Evidence): boolean {
  const didFailBefore = failedOnOriginalCode(failing, history);
  if (didFailBefore === null && failsOnlyOnMissingService(failing.check.output)) return true;
  if (!didFailBefore) return false;
  const request = task.intent?.text ?? '';
  const { names, files } = parseFailures(failing.check.output);
  const wasCompared = history.runs.some(({ withoutChanges }) => withoutChanges);
  if (acceptsKnownFailures(request)) return true;
  const isNamed =
    names.some((name) => isTestNamedIn(name, request)) ||
    files.some((file) => isTestFile(file) && request.includes(lastPathSegment(file)));
  const failed = (run: CheckRun): number => parseTestCounts(run.check.output)?.failed ?? 0;
  const fixedSome = history.runs.some((run) => run.onOriginal && failed(run) > failed(failing));
  return (
    !isNamed && (fixedSome || !asksToFixChecks(request)) && (wasCompared || isReportedAsPreExisting(task, failing))
  );
}

function concludeFromFailedCheck(failing: CheckRun, task: Task, { history }: Evidence): Conclusion {
  const request = task.events.findLast((event) => event.kind === 'prompt') ?? task.intent;
  const onlyTests = history.kept.every(({ edit }) => edit.kind !== 'code' || edit.isOwnFile || isTestFile(edit.path));
  const isExpected = saysFailureIsExpected(task.reply?.text ?? '') && (task.isAttended || (onlyTests && !request));
  if ((asksForFailingTest(request?.text ?? '') && (onlyTests || task.isAttended)) || isExpected)
    return makeConclusion('wanted_failure', failing.step, (at) => `The failure at ${at} was the goal.`);
  const noun = CHECK_NOUNS[failing.check.kind];
  const onlyNeedsTests =
    failing.check.kind === 'test' &&
    (parseTestCounts(failing.check.output)?.failed ?? parseFailures(failing.check.output).names.length) > 0;
  if (!isReportedAsPreExisting(task, failing))
    return { ...makeConclusion('check_failed', failing.step, (at) => `The ${noun} at ${at} failed.`), onlyNeedsTests };
  const conclusion =
    failedOnOriginalCode(failing, history) === false
      ? makeConclusion(
          'check_failed',
          failing.step,
          (at) => `The ${noun} at ${at} failed in a way that it had not before the change.`,
        )
      : makeConclusion(
          'old_failure',
          failing.step,
          (at) => `The ${noun} at ${at} failed, and the log does not show that the failure is unrelated.`,
        );
  return { ...conclusion, onlyNeedsTests };
}

export function concludeFromUnparsedStep({ step, cause }: UnparsedStep): Conclusion {
  return makeConclusion(
    'unchecked',
    step,
    (at) => `The command at ${at} ${describeUnparsedCause(cause)}, so what it did is unknown.`,
  );
}

function concludeUnchecked(task: Task, { history, checks }: Evidence, lacks: 'check' | 'tests'): Conclusion {
  const edit = (history.kept.findLast(({ edit }) => edit.kind === 'code') ?? history.kept.at(-1))?.step;
  const stepsSinceEdit = task.steps.slice(edit ? task.steps.indexOf(edit) : 0);
  const attempt = checks.unknown.findLast(({ check }) => check.kind === 'test') ?? checks.unknown.at(-1);
  const delegation = stepsSinceEdit.findLast((step) => step.lacksSubAgentLog);
  // If the user was present, they saw the result that the log omits. In an unattended task, the check does not count.
  const isUnrecorded = attempt?.step.lacksStatus || (task.isAttended && attempt?.check.kind === 'run');
  if (isUnrecorded && attempt?.check.noResult === 'hidden')
    return makeConclusion(
      task.isAttended ? 'check_unrecorded' : 'unchecked',
      attempt.step,
      (at) => `The log does not record how the ${CHECK_NOUNS[attempt.check.kind]} at ${at} ended.`,
    );
  if (delegation)
    return makeConclusion(
      task.isAttended ? 'delegated' : 'unchecked',
      delegation,
      (at) => `The log of the sub-agent at ${at} is missing, and no check followed it.`,
    );
  const unparsed = task.isAttended ? null : findLastUnparsedStep(stepsSinceEdit);
  if (unparsed) return concludeFromUnparsedStep(unparsed);
  if (attempt)
    return makeConclusion(
      'unchecked',
      attempt.step,
      (at) =>
        `The ${CHECK_NOUNS[attempt.check.kind]} at ${at} ${NO_RESULT_PHRASES[attempt.check.noResult ?? 'hidden']}.`,
    );
  return makeConclusion('unchecked', edit ?? null, (at) =>
    lacks === 'tests'
      ? `The request asks for the tests, and none ran after the edit at ${at}.`
      : `Nothing checked the edit at ${at}.`,
  );
}

export function concludeFromChecks(task: Task, evidence: Evidence): Conclusion {
  const { passing, failing, notRerun, unknown } = evidence.checks;
  const unexcused = (runs: CheckRun[]): CheckRun[] => runs.filter((run) => !isFailureExcused(run, task, evidence));
  // External test results can only override test failures, so report any other failure first.
  const worst = (runs: CheckRun[]): CheckRun | undefined =>
    runs.findLast(({ check }) => check.kind !== 'test') ?? runs.at(-1);
  const failure = worst(unexcused(failing));
  // A long conversation runs its checks in many ways, so count a failure only if no similar check passed later.
  const wasAbandoned = ({ order, check }: CheckRun): boolean =>
    !task.isAttended ||
    !evidence.history.runs.some(
      (run) => run.order > order && run.check.passed && (run.check.kind === check.kind || run.check.kind === 'test'),
    );
  const stale = worst(unexcused(notRerun.filter(wasAbandoned)));
  const isTestsOnly = stale === undefined || stale.check.kind === 'test';
  if (failure) {
    const conclusion = concludeFromFailedCheck(failure, task, evidence);
    return { ...conclusion, onlyNeedsTests: conclusion.onlyNeedsTests && isTestsOnly };
  }
  // In an attended task, compiling the tests counts as a passing build.
  const compiled = task.isAttended
    ? unknown.filter(({ check, step }) => step.status === 'ok' && check.invocation && onlyCompiles(check.invocation))
    : [];
  const passes = [...compiled, ...passing, ...failing.filter(({ check }) => someTestsPassed(check.output))];
  // If the log shows no code edit, the last sub-agent may have made the edits, so only later checks count.
  const subAgentAt = evidence.history.kept.some(({ edit }) => edit.kind === 'code')
    ? -1
    : task.steps.findLastIndex((step) => step.lacksSubAgentLog);
  const later = passes.filter(({ step }) => subAgentAt < 0 || task.steps.indexOf(step) > subAgentAt);
  const pass = later.findLast(({ check }) => check.kind === 'test') ?? later.at(-1);
  const triedTests = unknown.filter(({ check }) => check.kind === 'test').map(({ check }) => check.noResult);
  const needsTests =
    triedTests.includes('hidden') ||
    triedTests.includes('unfinished') ||
    (asksToRunTests(task.intent?.text ?? '') && !triedTests.includes('not_started'));
  if (
    !pass ||
    (needsTests &&
      !task.isAttended &&
      pass.check.kind !== 'test' &&
      !(pass.check.kind === 'run' && triedTests.length === 0))
  )
    return { ...concludeUnchecked(task, evidence, pass ? 'tests' : 'check'), onlyNeedsTests: isTestsOnly };
  const unparsed = task.isAttended
    ? null
    : findLastUnparsedStep(task.steps.slice(task.steps.indexOf(pass.step)), pass.check.invocation);
  if (unparsed) return { ...concludeFromUnparsedStep(unparsed), onlyNeedsTests: isTestsOnly };
  if (stale)
    return {
      ...makeConclusion(
        'not_rerun',
        stale.step,
        (at) => `The ${CHECK_NOUNS[stale.check.kind]} at ${at} failed, and no later run shows that it passes.`,
      ),
      onlyNeedsTests: isTestsOnly,
    };
  return makeConclusion(
    'check_passed',
    pass.step,
    (at) =>
      `The ${CHECK_NOUNS[pass.check.kind]} at ${at} ${pass.check.passed === false ? 'fails only in ways that the change did not cause' : 'passed on the final code'}.`,
  );
}
