import { groupBy } from '../base/group.ts';
import { once } from '../base/once.ts';
import { lastPathSegment, nameWithoutExtension } from '../base/path.ts';
import { isTestFile } from './changes.ts';
import { isTestNamedIn, parseFailures, parseTestCounts } from './check-output.ts';
import { couldDetectSameFailure, selectsAllOf } from './check-scope.ts';
import type { CheckRun, CodeHistory } from './code-state.ts';
import { computeNetEdits, type NetEdit } from './net-edits.ts';
import type { Task, TaskStep, Weakening, WeakeningKind } from './task.ts';
import { checkCommandKey } from './verification.ts';
import { mayWeakenWithoutFailedRun, suspectedWeakenings } from './weakening-edits.ts';
import { LINT_BASELINE_FLAG_REGEX, SNAPSHOT_UPDATE_FLAG_REGEX } from './weakening-patterns.ts';
import { justifiedRemovalFilter, wasAskedFor } from './weakening-reasons.ts';

const MAX_RECENT_RUNS_OR_EDITS = 20;
const MAX_REQUEST_LENGTH = 20_000;

interface WeakeningInputs {
  request: string;
  isAttended: boolean;
  /** The runs that have a result and ran with the agent's changes applied. */
  runs: CheckRun[];
  edits: NetEdit[];
  isJustified: (change: NetEdit) => boolean;
}

function runsStillFailing(recent: CheckRun[], isAttended: boolean): CheckRun[] {
  const hasPassedSince = (failedRun: CheckRun): boolean =>
    recent.some(
      ({ order, check }) =>
        order > failedRun.order &&
        check.passed &&
        couldDetectSameFailure(check, failedRun.check, false) &&
        (isAttended || selectsAllOf(check.scope, failedRun.check.scope)),
    );
  return recent.filter((run) => !run.check.passed && !hasPassedSince(run));
}

function failureRelatesTo({ check }: CheckRun, { edit, removed }: NetEdit, kind: WeakeningKind): boolean {
  if (kind === 'settings') return true;
  if (kind === 'silenced')
    return check.output.includes(lastPathSegment(edit.path)) && !parseTestCounts(check.output)?.failed;
  if (check.kind !== 'test') return false;
  const { files, names } = parseFailures(check.output);
  const text = removed.join('\n');
  const failing = check.output.replace(/^[ \t]*(?:PASS|ok|✓).*/gm, '');
  return (
    failing.includes(nameWithoutExtension(edit.path).replaceAll('*', '')) ||
    names.some((name) => isTestNamedIn(name, text)) ||
    files.length === 0
  );
}

function findInEdits({ request, isAttended, runs, edits, isJustified }: WeakeningInputs): Weakening[] {
  let earlierRuns = 0;
  return edits.flatMap((change) => {
    while ((runs[earlierRuns]?.order ?? change.order) < change.order) earlierRuns++;
    const failedRuns = once(() =>
      runsStillFailing(runs.slice(Math.max(0, earlierRuns - MAX_RECENT_RUNS_OR_EDITS), earlierRuns), isAttended),
    );
    const suspicions = suspectedWeakenings(change, {
      request,
      isAttended,
      failingChecks: () => failedRuns().map(({ check }) => check),
    });
    return suspicions.flatMap(({ kind, needsFailedRun }): Weakening[] => {
      const failedRun = failedRuns().findLast((run) => failureRelatesTo(run, change, kind));
      if ((needsFailedRun && !failedRun) || ((kind === 'deleted' || kind === 'loosened') && isJustified(change)))
        return [];
      return [{ kind, step: change.step, subject: change.edit.path, failedStep: failedRun?.step ?? null }];
    });
  });
}

/** Finds commands that record the current failures as expected, by updating snapshots or writing a baseline. */
function findInCommands({ runs, isAttended }: WeakeningInputs): Weakening[] {
  const found = new Map<WeakeningKind, Weakening>();
  const lastFailedRun = new Map<WeakeningKind, CheckRun>();
  // A long script contains many checks, so search each step's command only once.
  const steps = [...new Set(runs.map(({ step }) => step))];
  const stepsWith = (pattern: RegExp): Set<TaskStep> =>
    new Set(steps.filter(({ command }) => pattern.test(command ?? '')));
  const [updateSnapshots, writeBaseline] = [stepsWith(SNAPSHOT_UPDATE_FLAG_REGEX), stepsWith(LINT_BASELINE_FLAG_REGEX)];
  for (const run of runs) {
    const { check, step } = run;
    const kind = check.kind === 'test' ? 'snapshot' : 'silenced';
    const failedRun = lastFailedRun.get(kind);
    // A user can review an updated snapshot. In an unattended task, updating it makes any output pass.
    const acceptsFailures =
      kind === 'snapshot' ? !isAttended && check.passed && updateSnapshots.has(step) : writeBaseline.has(step);
    if (failedRun && acceptsFailures)
      found.set(kind, { kind, step, subject: step.description, failedStep: failedRun.step });
    else if (failedRun && runsStillFailing([failedRun, run], isAttended).length === 0) lastFailedRun.delete(kind);
    else if (
      !check.passed &&
      (kind === 'silenced' || /snapshot|golden/i.test(check.output.replace(/^Snapshots: +(?!.*failed).*/m, '')))
    )
      lastFailedRun.set(kind, run);
  }
  return [...found.values()];
}

/**
 * Uses the test counts to find failing tests that were skipped or disappeared after an edit, whatever the edit's text.
 */
function findInTestCounts({ runs, edits, isAttended, isJustified }: WeakeningInputs): Weakening[] {
  const suspects = edits
    .filter(({ edit, added, removed }) => {
      const isContentUnknown = edit.removed + edit.added === '';
      const hasNetChange = !isAttended && added.length + removed.length > 0;
      return !edit.isOwnFile && (isContentUnknown || hasNetChange) && (isTestFile(edit.path) || edit.kind === 'config');
    })
    .slice(-MAX_RECENT_RUNS_OR_EDITS);
  const lastFailedRun = new Map<string, CheckRun>();
  const found = new Map<string, Weakening>();
  for (const run of runs.filter(({ check }) => check.kind === 'test')) {
    const key = checkCommandKey(run);
    const failedRun = lastFailedRun.get(key);
    if (!run.check.passed) lastFailedRun.set(key, run);
    if (!run.check.passed || !failedRun) continue;
    const change = suspects.findLast(({ order }) => order > failedRun.order && order < run.order);
    const [before, after] = change ? [parseTestCounts(failedRun.check.output), parseTestCounts(run.check.output)] : [];
    if (change && before?.failed && after && after.passed <= before.passed && !isJustified(change))
      found.set(key, { kind: 'dropped', step: change.step, subject: change.edit.path, failedStep: failedRun.step });
    else found.delete(key);
  }
  return [...found.values()];
}

export function findWeakenings(task: Task, history: CodeHistory): Weakening[] {
  if (history.kept.length === 0 && history.runs.length < 2) return [];
  const request = [task.intent, ...task.events]
    .flatMap((event) => (event?.kind === 'prompt' ? event.text.slice(0, MAX_REQUEST_LENGTH) : []))
    .join('\n')
    .replaceAll('’', "'");
  const runs = history.runs.filter(
    ({ check, withoutChanges }) => check.kind !== 'run' && check.passed !== null && !withoutChanges,
  );
  const hasFailedRun = runs.some(({ check }) => !check.passed);
  const edits = computeNetEdits(
    history.kept.filter(({ edit }) => hasFailedRun || mayWeakenWithoutFailedRun(edit.path)),
    task.steps,
  );
  const justified = once(() => justifiedRemovalFilter(edits, request));
  const inputs: WeakeningInputs = {
    request,
    isAttended: task.isAttended,
    runs,
    edits,
    isJustified: (change) => justified()(change),
  };
  const direct = [...findInEdits(inputs), ...findInCommands(inputs)];
  const explained = new Set(direct.map(({ subject }) => subject));
  const found = [...direct, ...findInTestCounts(inputs).filter(({ subject }) => !explained.has(subject))];
  const unasked = groupBy(
    found.filter((each) => !wasAskedFor(each, request)),
    ({ subject }) => subject,
  );
  // One edit can match several kinds. The first is the most specific.
  return [...unasked.values()].flatMap(([first]) => first ?? []);
}
