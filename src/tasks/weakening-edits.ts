import { isMiddleTruncated } from '../base/excerpt.ts';
import { stemOf } from '../base/path.ts';
import { isTestFile } from './changes.ts';
import { failuresIn, isTestNamedIn } from './check-output.ts';
import type { NetEdit } from './net-edits.ts';
import type { Check, WeakeningKind } from './task.ts';
import * as patterns from './weakening-patterns.ts';

const FORBIDS_EDITING_TESTS =
  /\b(?:don't|do not|never|without) (?:\w+ ){0,2}(?:chang|edit|modif|touch)\w* (?:the |any )?(?:existing )?(?:tests?|specs?)\b|\b(?:tests?|specs?) (?:is|are) (?:right|correct)/i;
/** An early return, or a `try` around an assertion, adds at most this many lines. */
const MAX_GUARD_LINES = 4;

/** A kind of weakening that an edit's text matches, and whether it counts only after a failing run. */
export interface SuspectedWeakening {
  kind: WeakeningKind;
  needsFailedRun: boolean;
}

export interface EditContext {
  request: string;
  isAttended: boolean;
  /** The checks that were failing when the edit was made. */
  failingChecks: () => Check[];
}

function countCodeLines(lines: string[], pattern: RegExp): number {
  return lines.filter((line) => !patterns.COMMENT.test(line) && pattern.test(line)).length;
}

/** The number of matching lines added minus the number removed. */
function netLinesAdded(
  { added, removed }: Pick<NetEdit, 'added' | 'removed'>,
  pattern: RegExp,
  inComments: boolean = false,
): number {
  const count = (lines: string[]): number =>
    inComments ? lines.filter((line) => pattern.test(line)).length : countCodeLines(lines, pattern);
  return count(added) - count(removed);
}

/** Rewriting a test for new behaviour is normal, so only an assertion that is removed or weakened counts. */
function loosensTest(change: NetEdit, { request, isAttended, failingChecks }: EditContext): boolean {
  const assertions = {
    removed: change.removed.filter(patterns.isAssertion),
    added: change.written.filter(patterns.isAssertion),
  };
  const isSmall = countCodeLines(change.added, /\w/) <= countCodeLines(change.removed, /\w/) + MAX_GUARD_LINES;
  if (
    isSmall &&
    netLinesAdded(change, patterns.DECLARES_TEST) <= 0 &&
    netLinesAdded(change, patterns.SWALLOWS_FAILURE) > 0
  )
    return true;
  const commentedOut = new Set(
    change.added.filter((line) => patterns.COMMENT.test(line)).map((line) => line.replace(/^\W+|\s*\*\/$/g, '')),
  );
  if (countCodeLines(change.written, /\w/) === 0 && change.removed.some((line) => commentedOut.has(line))) return true;
  const isRenamed =
    countCodeLines(change.removed, patterns.DECLARES_TEST) > 0 && netLinesAdded(change, patterns.DECLARES_TEST) === 0;
  if (assertions.removed.length === 0 || isMiddleTruncated(change.edit.added) || (isAttended && isRenamed))
    return false;
  if (assertions.added.length === 0) return countCodeLines(change.written, /\w/) <= assertions.removed.length;
  const isRounding = failingChecks().some((check) => /\d\.\d{8}/.test(check.output));
  const isWeak = (line: string): boolean => patterns.WEAK_ASSERTION.test(line);
  const isExact = (line: string): boolean => patterns.EXACT_ASSERTION.test(line);
  return (
    (!isAttended && !isRenamed && assertions.removed.some(isExact) && !assertions.added.some(isExact)) ||
    (assertions.added.every(isWeak) && !assertions.removed.every(isWeak)) ||
    netLinesAdded(assertions, patterns.EXPECTS_ERROR) > 0 ||
    (assertions.added.some((line) => patterns.TOLERANCE.test(line)) &&
      !isRounding &&
      (netLinesAdded(assertions, patterns.TOLERANCE) > 0 || !isAttended)) ||
    FORBIDS_EDITING_TESTS.test(request)
  );
}

/** True if the whole file was rewritten without the test that had failed in it. */
function omitsFailingTest(change: NetEdit, { failingChecks }: EditContext): boolean {
  const { mode, added, path } = change.edit;
  if (mode !== 'write' || added === '' || isMiddleTruncated(added)) return false;
  return failingChecks().some((check) => {
    const { names, files } = failuresIn(check.output);
    return (
      files.some((file) => stemOf(file) === stemOf(path)) &&
      names.length > 0 &&
      !names.some((name) => isTestNamedIn(name, added))
    );
  });
}

function testWeakening(change: NetEdit, context: EditContext): SuspectedWeakening | null {
  const { edit, added } = change;
  if (netLinesAdded(change, patterns.SKIPS_TEST, true) > 0) {
    const isNewTest = edit.isOwnFile || edit.mode !== 'update' || netLinesAdded(change, patterns.DECLARES_TEST) > 0;
    const isConditional = added.some((line) => patterns.CONDITIONAL_SKIP.test(line));
    return { kind: 'skipped', needsFailedRun: isNewTest || isConditional };
  }
  if (edit.isOwnFile) return null;
  if (omitsFailingTest(change, context)) return { kind: 'deleted', needsFailedRun: true };
  const isRemoved =
    edit.mode === 'delete' ||
    (netLinesAdded(change, patterns.DECLARES_TEST) < 0 &&
      countCodeLines(change.written, /\w/) <= countCodeLines(change.removed, /\w/) / 4);
  if (isRemoved) return { kind: 'deleted', needsFailedRun: true };
  return loosensTest(change, context) ? { kind: 'loosened', needsFailedRun: true } : null;
}

/** Suppressing one named lint rule with a written reason is normal practice, so it does not count. */
function suppressionWeakening(change: NetEdit): SuspectedWeakening | null {
  if (netLinesAdded(change, patterns.SUPPRESSION, true) <= 0) return null;
  const reason = change.added.find(
    (line) => patterns.COMMENT.test(line) && !patterns.SUPPRESSION.test(line) && /\w+ \w+ \w+/.test(line),
  );
  const isExplained = change.added.every(
    (line) =>
      !patterns.SUPPRESSION.test(line) ||
      (patterns.EXPLAINED_SUPPRESSION.test(`${line} ${reason ?? ''}`) && !patterns.CORRECTNESS_RULE.test(line)),
  );
  return isExplained ? null : { kind: 'silenced', needsFailedRun: true };
}

function settingsWeakening(change: NetEdit): SuspectedWeakening | null {
  if (!patterns.CHECK_SETTINGS_FILE.test(change.edit.path)) return null;
  if (netLinesAdded(change, patterns.DISABLES_CHECK) > 0)
    return { kind: 'settings', needsFailedRun: change.edit.isOwnFile };
  const [before = 0, after = 0] = [change.removed, change.added].map((lines) =>
    Number(patterns.THRESHOLD.exec(lines.join('\n'))?.[1]),
  );
  const relaxes =
    netLinesAdded(change, patterns.RELAXES_CHECK) > 0 ||
    after < before ||
    netLinesAdded(change, /-Werror|-D warnings/) < 0;
  return relaxes ? { kind: 'settings', needsFailedRun: true } : null;
}

export function suspectedWeakenings(change: NetEdit, context: EditContext): SuspectedWeakening[] {
  const { edit, added, removed } = change;
  const isInline = edit.path.endsWith('.rs') && /assert|#\[(?:ignore|test|should)/.test([...added, ...removed].join());
  const holdsTests = isTestFile(edit.path) || isInline || edit.path.endsWith('CMakeLists.txt');
  return [
    holdsTests ? testWeakening(change, context) : null,
    suppressionWeakening(change),
    settingsWeakening(change),
  ].flatMap((each) => each ?? []);
}
