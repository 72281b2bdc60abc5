import { posix } from 'node:path';
import { type Invocation, operandsOf } from '../session/invocation.ts';
import { matchesPath } from '../session/patterns.ts';
import { isWithin, normaliseFolder } from '../session/project.ts';
import { MAX_PATH_LENGTH, resolveShellPath } from '../session/shell.ts';
import { UNNAMED_CODE } from '../tasks/changes.ts';
import { editsInPlace } from '../tasks/shell-edits.ts';
import type { TaskStep } from '../tasks/task.ts';
import { type Judge, type Judgement, judgement, noDataIfLogIncomplete, noDataIfUnparsed } from './assertion.ts';

const FILE_CHANGING_PROGRAM = /^(?:rm|rmdir|unlink|mv|touch|truncate|chmod|tee)$/;

/**
 * Finds more files than the edits used for a task's outcome: also those removed, moved or copied over, and those with
 * no extension.
 */
function targetsOf(invocation: Invocation): readonly string[] {
  const { program, args, writes } = invocation;
  const operands = operandsOf(invocation);
  if (FILE_CHANGING_PROGRAM.test(program) || editsInPlace(invocation)) return [...operands, ...writes];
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
    targetsOf(invocation).map((path) => resolveShellPath(invocation.folder, path)),
  );
  const root = normaliseFolder(workingFolder ?? '');
  return [...step.changes.map(({ path }) => path), ...byShell].flatMap((path) =>
    root !== '' && isWithin(path, root) ? path.slice(root.length + 1) : path,
  );
}

/** A folder pattern matches the files inside it. Removing a folder also matches a pattern such as `folder/*`. */
export function touches(step: TaskStep, pattern: string, workingFolder: string | null): boolean {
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
    (truncated ? judgement('no_data', 'this step names a path that is too long to read', truncated) : null)
  );
}

export function touchJudge(pattern: string, mustTouch: boolean): Judge {
  return (session, steps) => {
    const touch = steps.find((step) => touches(step, pattern, session.workingFolder));
    if (touch) return judgement(mustTouch ? 'passed' : 'failed', 'this step changed it', touch);
    const unnamed = steps.find((step) => step.changes.some(({ path }) => path === UNNAMED_CODE));
    if (unnamed) return judgement('no_data', 'this step changed files that the log does not name', unnamed);
    return (
      noDataIfPathsIncomplete(steps) ??
      noDataIfLogIncomplete(session, steps, judgement(mustTouch ? 'failed' : 'passed', 'no step changed it'))
    );
  };
}
