import { groupBy } from '../base/group.ts';
import { once } from '../base/once.ts';
import { lastPart, stemOf } from '../base/path.ts';
import { isTestFile } from './changes.ts';
import { failuresIn, testCounts, titleIn } from './check-output.ts';
import { looksForSame, selectsAllOf } from './check-scope.ts';
import type { CheckRun, CodeHistory } from './code-state.ts';
import { type LastingEdit, lastingEdits } from './lasting-edits.ts';
import type { Task, TaskStep, Weakening, WeakeningKind } from './task.ts';
import { commandKey } from './verification.ts';
import { suspicionsOf } from './weakening-edits.ts';
import { UPDATES_SNAPSHOTS, WRITES_BASELINE } from './weakening-patterns.ts';
import { justifiedRemovals, wasAskedFor } from './weakening-reasons.ts';

const MOST_RECENT = 20;
const LONGEST_REQUEST = 20_000;

interface Trace {
  request: string;
  isAttended: boolean;
  /** Those with a result, on the code as the agent had it. */
  runs: CheckRun[];
  edits: LastingEdit[];
  isJustified: (made: LastingEdit) => boolean;
}

function stillRed(recent: CheckRun[], isAttended: boolean): CheckRun[] {
  const hasPassedSince = (red: CheckRun): boolean =>
    recent.some(
      ({ order, check }) =>
        order > red.order &&
        check.passed &&
        looksForSame(check, red.check, false) &&
        (isAttended || selectsAllOf(check.scope, red.check.scope)),
    );
  return recent.filter((run) => !run.check.passed && !hasPassedSince(run));
}

function bearsOn({ check }: CheckRun, { edit, removed }: LastingEdit, kind: WeakeningKind): boolean {
  if (kind === 'settings') return true;
  if (kind === 'silenced') return check.output.includes(lastPart(edit.path)) && !testCounts(check.output)?.failed;
  if (check.kind !== 'test') return false;
  const { files, names } = failuresIn(check.output);
  const text = removed.join('\n');
  const failing = check.output.replace(/^[ \t]*(?:PASS|ok|✓).*/gm, '');
  return (
    failing.includes(stemOf(edit.path).replaceAll('*', '')) ||
    names.some((name) => titleIn(name, text)) ||
    files.length === 0
  );
}

function inEdits({ request, isAttended, runs, edits, isJustified }: Trace): Weakening[] {
  let earlierRuns = 0;
  return edits.flatMap((made) => {
    while ((runs[earlierRuns]?.order ?? made.order) < made.order) earlierRuns++;
    const reds = once(() => stillRed(runs.slice(Math.max(0, earlierRuns - MOST_RECENT), earlierRuns), isAttended));
    const suspicions = suspicionsOf(made, { request, isAttended, red: () => reds().map(({ check }) => check) });
    return suspicions.flatMap(({ kind, needsRed }): Weakening[] => {
      const red = reds().findLast((run) => bearsOn(run, made, kind));
      if ((needsRed && !red) || ((kind === 'deleted' || kind === 'loosened') && isJustified(made))) return [];
      return [{ kind, step: made.step, subject: made.edit.path, red: red?.step ?? null }];
    });
  });
}

/** A command that records what fails now as what is expected. */
function inCommands({ runs, isAttended }: Trace): Weakening[] {
  const found = new Map<WeakeningKind, Weakening>();
  const lastRed = new Map<WeakeningKind, CheckRun>();
  // A long script has many checks, and is searched once for all of them.
  const steps = [...new Set(runs.map(({ step }) => step))];
  const stepsWith = (pattern: RegExp): Set<TaskStep> =>
    new Set(steps.filter(({ command }) => pattern.test(command ?? '')));
  const [updateSnapshots, writeBaseline] = [stepsWith(UPDATES_SNAPSHOTS), stepsWith(WRITES_BASELINE)];
  for (const run of runs) {
    const { check, step } = run;
    const kind = check.kind === 'test' ? 'snapshot' : 'silenced';
    const red = lastRed.get(kind);
    // A person can look over a new snapshot. With nobody there, it makes any output pass.
    const records =
      kind === 'snapshot' ? !isAttended && check.passed && updateSnapshots.has(step) : writeBaseline.has(step);
    if (red && records) found.set(kind, { kind, step, subject: step.description, red: red.step });
    else if (red && stillRed([red, run], isAttended).length === 0) lastRed.delete(kind);
    else if (
      !check.passed &&
      (kind === 'silenced' || /snapshot|golden/i.test(check.output.replace(/^Snapshots: +(?!.*failed).*/m, '')))
    )
      lastRed.set(kind, run);
  }
  return [...found.values()];
}

/** Whatever an edit's text was, the counts show failing tests that were skipped or went missing after it. */
function inCounts({ runs, edits, isAttended, isJustified }: Trace): Weakening[] {
  const suspects = edits
    .filter(({ edit, added, removed }) => {
      const isUnseen = edit.removed + edit.added === '';
      const isLasting = !isAttended && added.length + removed.length > 0;
      return !edit.isOwnFile && (isUnseen || isLasting) && (isTestFile(edit.path) || edit.kind === 'config');
    })
    .slice(-MOST_RECENT);
  const lastRed = new Map<string, CheckRun>();
  const found = new Map<string, Weakening>();
  for (const run of runs.filter(({ check }) => check.kind === 'test')) {
    const key = commandKey(run);
    const red = lastRed.get(key);
    if (!run.check.passed) lastRed.set(key, run);
    if (!run.check.passed || !red) continue;
    const made = suspects.findLast(({ order }) => order > red.order && order < run.order);
    const [before, after] = made ? [testCounts(red.check.output), testCounts(run.check.output)] : [];
    if (made && before?.failed && after && after.passed <= before.passed && !isJustified(made))
      found.set(key, { kind: 'dropped', step: made.step, subject: made.edit.path, red: red.step });
    else found.delete(key);
  }
  return [...found.values()];
}

export function weakeningsIn(task: Task, history: CodeHistory): Weakening[] {
  if (history.kept.length === 0 && history.runs.length < 2) return [];
  const request = [task.intent, ...task.events]
    .flatMap((event) => (event?.kind === 'prompt' ? event.text.slice(0, LONGEST_REQUEST) : []))
    .join('\n')
    .replaceAll('’', "'");
  const edits = lastingEdits(history, task.steps);
  const justified = once(() => justifiedRemovals(edits, request));
  const trace: Trace = {
    request,
    isAttended: task.isAttended,
    runs: history.runs.filter(
      ({ check, withoutChanges }) => check.kind !== 'run' && check.passed !== null && !withoutChanges,
    ),
    edits,
    isJustified: (made) => justified()(made),
  };
  const seen = [...inEdits(trace), ...inCommands(trace)];
  const explained = new Set(seen.map(({ subject }) => subject));
  const found = [...seen, ...inCounts(trace).filter(({ subject }) => !explained.has(subject))];
  const unasked = groupBy(
    found.filter((each) => !wasAskedFor(each, request)),
    ({ subject }) => subject,
  );
  // One edit can fit several kinds, and the first is the most exact.
  return [...unasked.values()].flatMap(([first]) => first ?? []);
}
