import { nameWithoutExtension } from '../base/path.ts';
import { isTestFile } from './changes.ts';
import { usesEarlierBuild } from './check-commands.ts';
import { failureKindsIn, isTestNamedIn, parseFailures, parseTestCounts, showsMissingModule } from './check-output.ts';
import { couldDetectSameFailure, coversAnyPath, selectsAllFailures, selectsAllOf } from './check-scope.ts';
import type { CheckRun, CodeHistory } from './code-state.ts';
import type { Check } from './task.ts';

/** Comparing every failing run with every passing one is quadratic. No real task has this many distinct checks. */
const MAX_DISTINCT_CHECKS = 100;

/** The state of each check against the final code. */
export interface CheckRunsByState {
  /** Passed on the final code. */
  passing: CheckRun[];
  /** Failed on the final code. */
  failing: CheckRun[];
  /** Failed on earlier code, and nothing that covers the failure has passed since. */
  notRerun: CheckRun[];
  /** Ran on the final code with no result. */
  unknown: CheckRun[];
}

export function checkCommandKey({ check: { kind, scope, invocation } }: CheckRun): string {
  return JSON.stringify([kind, scope, invocation?.program]);
}

function lastRunPerCommand(runs: CheckRun[]): CheckRun[] {
  const last = new Map(runs.map((run) => [checkCommandKey(run), run]));
  return [...last.values()].sort((a, b) => a.order - b.order).slice(-MAX_DISTINCT_CHECKS);
}

function isSupersededByPass(failing: CheckRun, passingRuns: CheckRun[], finalVersion: number): boolean {
  const { kind, scope, output } = failing.check;
  const counts = parseTestCounts(output);
  const failureKinds = failureKindsIn(output, counts);
  const canSupersede = ({ order, version, check }: CheckRun): boolean => {
    if (order > failing.order || (version === finalVersion && failing.version !== finalVersion)) return true;
    // A compiler or linter run on one file can fail because it lacks the project's settings, so a full pass on the same
    // code overrides it.
    return (
      version === failing.version && kind !== 'test' && scope.targets.length > 0 && check.scope.targets.length === 0
    );
  };
  const candidates = passingRuns
    .filter(
      (passing) =>
        canSupersede(passing) &&
        couldDetectSameFailure(passing.check, failing.check, kind === 'build' || failureKinds.includes('build')),
    )
    .map(({ check }) => check.scope);
  if (candidates.some((passing) => selectsAllOf(passing, scope))) return true;
  // A runner that was called wrongly fails before running any test, so any later pass covers that failure.
  const neverRanTests =
    kind === 'test' && !counts?.failed && failureKinds.every((each) => each === 'run') && output.trim().length > 20;
  return candidates.length > 0 && (neverRanTests || selectsAllFailures(candidates, scope, output));
}

export function groupCheckRunsByState({ runs, edits, kept, version, lastChange }: CodeHistory): CheckRunsByState {
  const paths = [...new Set(kept.map(({ edit }) => edit.path))];
  const isFinal = (run: CheckRun): boolean => run.version === version;
  const withChanges = runs.filter((run) => !run.withoutChanges || isFinal(run));
  const built = new Set<number>();
  const passes = withChanges.filter(({ check, version: runVersion }) => {
    const needsBuild = check.invocation !== null && usesEarlierBuild(check.invocation);
    if (!needsBuild && (check.kind === 'build' || check.kind === 'test')) built.add(runVersion);
    return check.passed && (!needsBuild || built.has(runVersion));
  });
  const editedNames = new Set(edits.map(({ edit }) => nameWithoutExtension(edit.path)));
  // If a module is missing and the output mentions no edited file, the machine's setup is at fault.
  const isSetupFailure = ({ output }: Check): boolean =>
    showsMissingModule(output) && !output.split(/[^\w-]+/).some((word) => editedNames.has(word));
  const passing = lastRunPerCommand(passes.filter(isFinal)).filter(
    ({ check }) => paths.length === 0 || coversAnyPath(check.scope, paths),
  );
  const covering = [...lastRunPerCommand(passes.filter((run) => !run.onOriginal || isFinal(run))), ...passing];
  const unresolved = lastRunPerCommand(
    withChanges.filter(({ check }) => check.passed === false && check.kind !== 'run'),
  ).filter(
    (failing) =>
      !failing.isExperiment && !isSetupFailure(failing.check) && !isSupersededByPass(failing, covering, version),
  );
  const isCurrent = (run: CheckRun): boolean => isFinal(run) && run.order > lastChange;
  const failing = unresolved.filter(isCurrent);
  // Manual runs of the program fail for many harmless reasons, so they count only if no other check decides the result.
  const lastTry = withChanges.findLast((run) => isFinal(run) && run.check.passed !== null);
  if (lastTry?.check.kind === 'run' && !lastTry.check.passed && failing.length === 0) {
    // If another manual run worked, an error without a crash is usually a deliberate test of bad input.
    const hasCrashed = failureKindsIn(lastTry.check.output, null).length > 0;
    if (passing.every(({ check }) => check.kind === 'run' && hasCrashed)) failing.push(lastTry);
  }
  return {
    passing,
    failing,
    notRerun: unresolved.filter((run) => !isCurrent(run)),
    unknown: lastRunPerCommand(withChanges.filter((run) => isFinal(run) && run.check.passed === null)),
  };
}

/** Whether the same failure occurred on the original code. Returns null if no run shows this either way. */
export function failedOnOriginalCode(failing: CheckRun, { runs, kept }: CodeHistory): boolean | null {
  if (failing.onOriginal && failing.version === 0) return true;
  const originals = lastRunPerCommand(
    runs.filter(
      (run) => run.onOriginal && run !== failing && run.check.kind === failing.check.kind && run.check.passed !== null,
    ),
  );
  const failures = parseFailures(failing.check.output);
  // A test that the agent added also fails on the original code, but that is not a pre-existing failure.
  const written = kept
    .flatMap(({ edit }) => (isTestFile(edit.path) && edit.mode !== 'write' ? edit.added : []))
    .join('\n');
  if (failures.names.some((name) => isTestNamedIn(name, written))) return false;
  const failed = parseTestCounts(failing.check.output)?.failed ?? 0;
  const showsSame = ({ check }: CheckRun): boolean => {
    const earlier = parseFailures(check.output);
    const list = failures.names.length > 0 && earlier.names.length > 0 ? 'names' : 'files';
    const failedThen = parseTestCounts(check.output)?.failed ?? 0;
    if (failures[list].length === 0 || earlier[list].length === 0) return failed > 0 && failed === failedThen;
    return failed <= failedThen && failures[list].every((failure) => earlier[list].includes(failure));
  };
  if (
    originals.some(
      (run) => !run.check.passed && (run.version !== failing.version || run.withoutChanges) && showsSame(run),
    )
  )
    return true;
  const ranSameCheck = originals.some(
    ({ check }) =>
      couldDetectSameFailure(check, failing.check, false) && selectsAllOf(check.scope, failing.check.scope),
  );
  return ranSameCheck ? false : null;
}
