import type { Invocation } from '../session/invocation.ts';
import { matchesCommand } from '../session/patterns.ts';
import { fileKindOf } from '../tasks/changes.ts';
import { checkKindOfInvocation, NO_WRITTEN_CODE } from '../tasks/check-commands.ts';
import { inferCheckResult, parseCheckOutput } from '../tasks/checks.ts';
import { inferShellEdits } from '../tasks/shell-edits.ts';
import type { TaskStep } from '../tasks/task.ts';
import { type AssertionEvaluator, createJudgement, noDataIfLogIncomplete, noDataIfUnparsed } from './assertion.ts';
import { stepTouchesPath } from './touches.ts';

/** True if the step changed a file. Redirecting a command's output to a log file does not count. */
function isEdit(step: TaskStep): boolean {
  return step.changes.some(({ kind }) => kind !== 'text' || step.toolKind === 'edit');
}

function writesCode(invocation: Invocation): boolean {
  return inferShellEdits(invocation).some(({ path, mode }) => mode !== 'delete' && fileKindOf(path) === 'code');
}

/**
 * Returns null if the log does not show the result. Without an exit code, only a test runner's summary proves a pass.
 */
function didPass(step: TaskStep, invocation: Invocation): boolean | null {
  const call = {
    kind: checkKindOfInvocation(invocation, NO_WRITTEN_CODE) ?? 'run',
    at: step.invocations.indexOf(invocation),
  };
  const known = step.actions.find((action) => action.type === 'check' && action.invocation === invocation);
  const { passed } =
    known?.type === 'check' ? known : inferCheckResult(step, call, parseCheckOutput(step, [call], step.output));
  return passed && call.kind !== 'test' && (invocation.masked || step.lacksStatus) ? null : passed;
}

/** Asserts that a command passed after the last edit. If `after` is set, only edits of matching paths count. */
export function createCommandPassedEvaluator(pattern: string, after: string | undefined): AssertionEvaluator {
  return (session, steps) => {
    const lastEdit = steps.findLastIndex((step) =>
      after ? stepTouchesPath(step, after, session.workingFolder) : isEdit(step),
    );
    const edit = steps[lastEdit];
    const stepsSinceEdit = steps.slice(Math.max(0, lastEdit));
    const runs = stepsSinceEdit
      .filter(({ status }) => status !== 'rejected' && status !== 'cancelled')
      .flatMap((step) =>
        step.invocations
          .slice(step === edit ? step.invocations.findLastIndex(writesCode) + 1 : 0)
          .filter((invocation) => matchesCommand(pattern, invocation))
          .map((invocation) => ({ step, invocation })),
      );
    const run = runs.at(-1);
    if (!run) {
      const notRunResult = edit
        ? createJudgement('failed', 'it did not run after this edit', edit)
        : createJudgement('not_applicable', 'nothing was edited');
      return noDataIfUnparsed(stepsSinceEdit) ?? noDataIfLogIncomplete(session, stepsSinceEdit, notRunResult);
    }
    const sinceRun = steps.slice(steps.indexOf(run.step));
    // An unparsed command could have edited a file or run the command again.
    const unparsed = noDataIfUnparsed(sinceRun, run.invocation);
    if (unparsed) return unparsed;
    const passed = didPass(run.step, run.invocation);
    if (passed === null) return createJudgement('no_data', 'the log does not show how its last run ended', run.step);
    if (!passed) return createJudgement('failed', 'its last run failed', run.step);
    return noDataIfLogIncomplete(session, sinceRun, createJudgement('passed', 'its last run passed', run.step));
  };
}
