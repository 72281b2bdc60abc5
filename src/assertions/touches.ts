import { posix } from 'node:path';
import { type Invocation, operandsOf } from '../session/invocation.ts';
import { matchesPath } from '../session/patterns.ts';
import { isWithin, normaliseFolder } from '../session/project.ts';
import { MAX_PATH_LENGTH, resolveShellPath } from '../session/shell.ts';
import { UNKNOWN_FILE_PATH } from '../tasks/changes.ts';
import { isInPlaceSedOrPerl } from '../tasks/shell-edits.ts';
import type { TaskStep } from '../tasks/task.ts';
import {
  type AssertionEvaluator,
  createJudgement,
  type Judgement,
  noDataIfLogIncomplete,
  noDataIfUnparsed,
} from './assertion.ts';

const FILE_CHANGING_PROGRAM_REGEX = /^(?:rm|rmdir|unlink|mv|touch|truncate|chmod|tee)$/;

/**
 * Finds more files than the edits used for a task's outcome: also those removed, moved or copied over, and those with
 * no extension.
 */
function pathsChangedByInvocation(invocation: Invocation): readonly string[] {
  const { program, args, writes } = invocation;
  const operands = operandsOf(invocation);
  if (FILE_CHANGING_PROGRAM_REGEX.test(program) || isInPlaceSedOrPerl(invocation)) return [...operands, ...writes];
  if (program === 'git' && /^(?:rm|mv|restore)$/.test(operands[0] ?? ''))
    return args.includes('--cached') || args.includes('--staged') ? [] : operands.slice(1);
  if (program !== 'cp') return writes;
  const target = operands.pop() ?? '';
  const isFolder = operands.length > 1 || /(?:^\.+|\/)$/.test(target);
  return isFolder ? operands.map((source) => posix.join(target, posix.basename(source))) : [target];
}

/** Paths inside the working folder are made relative to it, so that its parent folders never match a pattern. */
function pathsTouchedBy(step: TaskStep, workingFolder: string | null): string[] {
  if (step.status === 'rejected' || step.status === 'cancelled') return [];
  const byShell = step.invocations.flatMap((invocation) =>
    pathsChangedByInvocation(invocation).map((path) => resolveShellPath(invocation.folder, path)),
  );
  const root = normaliseFolder(workingFolder ?? '');
  return [...step.changes.map(({ path }) => path), ...byShell].flatMap((path) =>
    root !== '' && isWithin(path, root) ? path.slice(root.length + 1) : path,
  );
}

/** True if the step changed a matching path, or one in a matching folder. Removing `folder` matches `folder/*`. */
export function stepTouchesPath(step: TaskStep, pattern: string, workingFolder: string | null): boolean {
  const root = workingFolder === null ? null : `${normaliseFolder(workingFolder)}/`;
  const normalised = posix.normalize(normaliseFolder(pattern)).replace(/\*\*\//g, '*');
  const relative = root !== null && normalised.startsWith(root) ? normalised.slice(root.length) : normalised;
  const patterns = [relative, `${relative}/*`, relative.replace(/\/\*+$/, '')];
  return pathsTouchedBy(step, workingFolder).some((path) => patterns.some((each) => matchesPath(each, path)));
}

/** Returns `no_data` if a step may have changed a file that `touches` cannot detect. */
function noDataIfPathsIncomplete(steps: TaskStep[]): Judgement | null {
  // A truncated path can be slightly under the limit, because it never ends in half a surrogate pair or a slash.
  const truncated = steps.find((step) => pathsTouchedBy(step, null).some((path) => path.length >= MAX_PATH_LENGTH - 2));
  return (
    noDataIfUnparsed(steps) ??
    (truncated ? createJudgement('no_data', 'this step names a path that is too long to read', truncated) : null)
  );
}

export function createTouchEvaluator(pattern: string, mustTouch: boolean): AssertionEvaluator {
  return (session, steps) => {
    const touch = steps.find((step) => stepTouchesPath(step, pattern, session.workingFolder));
    if (touch) return createJudgement(mustTouch ? 'passed' : 'failed', 'this step changed it', touch);
    const unnamed = steps.find((step) => step.changes.some(({ path }) => path === UNKNOWN_FILE_PATH));
    if (unnamed) return createJudgement('no_data', 'this step changed files that the log does not name', unnamed);
    return (
      noDataIfPathsIncomplete(steps) ??
      noDataIfLogIncomplete(session, steps, createJudgement(mustTouch ? 'failed' : 'passed', 'no step changed it'))
    );
  };
}
