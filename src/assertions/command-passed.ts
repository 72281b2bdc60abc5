import type { Invocation } from '../session/invocation.ts';
import { matchesCommand } from '../session/patterns.ts';
import { fileKindOf } from '../tasks/changes.ts';
import { checkKindOf, NOTHING_WRITTEN } from '../tasks/check-commands.ts';
import { checkResult, parseCheckOutput } from '../tasks/checks.ts';
import { editsByProgram } from '../tasks/shell-edits.ts';
import type { TaskStep } from '../tasks/task.ts';
import { type Judge, judgement, noDataIfLogIncomplete, noDataIfUnparsed } from './assertion.ts';
import { touches } from './touches.ts';

/** Redirecting a command's output to a log file does not count as an edit. */
function isEdit(step: TaskStep): boolean {
  return step.changes.some(({ kind }) => kind !== 'text' || step.toolKind === 'edit');
}

function writesCode(invocation: Invocation): boolean {
  return editsByProgram(invocation).some(({ path, mode }) => mode !== 'delete' && fileKindOf(path) === 'code');
}

/**
 * Returns null if the log does not show the result. Without an exit code, only a test runner's summary proves a pass.
 */
function didPass(step: TaskStep, invocation: Invocation): boolean | null {
  const call = { kind: checkKindOf(invocation, NOTHING_WRITTEN) ?? 'run', at: step.invocations.indexOf(invocation) };
  const known = step.actions.find((action) => action.type === 'check' && action.invocation === invocation);
  const { passed } =
    known?.type === 'check' ? known : checkResult(step, call, parseCheckOutput(step, [call], step.output));
  return passed && call.kind !== 'test' && (invocation.masked || step.lacksStatus) ? null : passed;
}

/** If `after` is set, only edits of paths that match it count. */
export function commandJudge(pattern: string, after: string | undefined): Judge {
  return (session, steps) => {
    const lastEdit = steps.findLastIndex((step) =>
      after ? touches(step, after, session.workingFolder) : isEdit(step),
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
        ? judgement('failed', 'it did not run after this edit', edit)
        : judgement('not_applicable', 'nothing was edited');
      return noDataIfUnparsed(stepsSinceEdit) ?? noDataIfLogIncomplete(session, stepsSinceEdit, notRunResult);
    }
    const sinceRun = steps.slice(steps.indexOf(run.step));
    // An unparsed command could have edited a file or run the command again.
    const unparsed = noDataIfUnparsed(sinceRun, run.invocation);
    if (unparsed) return unparsed;
    const passed = didPass(run.step, run.invocation);
    if (passed === null) return judgement('no_data', 'the log does not show how its last run ended', run.step);
    if (!passed) return judgement('failed', 'its last run failed', run.step);
    return noDataIfLogIncomplete(session, sinceRun, judgement('passed', 'its last run passed', run.step));
  };
}
