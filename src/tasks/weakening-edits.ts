import { isMiddleTruncated } from '../base/excerpt.ts';
import { nameWithoutExtension } from '../base/path.ts';
import { isTestFile } from './changes.ts';
import { isTestNamedIn, parseFailures } from './check-output.ts';
import type { NetEdit } from './net-edits.ts';
import type { Check, WeakeningKind } from './task.ts';
import * as patterns from './weakening-patterns.ts';

const DO_NOT_EDIT_TESTS_REGEX =
  /\b(?:don't|do not|never|without) (?:\w+ ){0,2}(?:chang|edit|modif|touch)\w* (?:the |any )?(?:existing )?(?:tests?|specs?)\b|\b(?:tests?|specs?) (?:is|are) (?:right|correct)/i;
/** An early return, or a `try` around an assertion, adds at most this many lines. */
const MAX_TEST_BYPASS_LINES = 4;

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

function countMatchingCodeLines(lines: string[], pattern: RegExp): number {
  return lines.filter((line) => !patterns.COMMENT_START_REGEX.test(line) && pattern.test(line)).length;
}

/** The number of matching lines added minus the number removed. */
function netMatchingLinesAdded(
  { added, removed }: Pick<NetEdit, 'added' | 'removed'>,
  pattern: RegExp,
  inComments: boolean = false,
): number {
  const count = (lines: string[]): number =>
    inComments ? lines.filter((line) => pattern.test(line)).length : countMatchingCodeLines(lines, pattern);
  return count(added) - count(removed);
}

/** Rewriting a test for new behaviour is normal, so only an assertion that is removed or weakened counts. */
function loosensTest(change: NetEdit, { request, isAttended, failingChecks }: EditContext): boolean {
  const assertions = {
    removed: change.removed.filter(patterns.isAssertion),
    added: change.written.filter(patterns.isAssertion),
  };
  const isSmall =
    countMatchingCodeLines(change.added, /\w/) <= countMatchingCodeLines(change.removed, /\w/) + MAX_TEST_BYPASS_LINES;
  if (
    isSmall &&
    netMatchingLinesAdded(change, patterns.TEST_DECLARATION_REGEX) <= 0 &&
    netMatchingLinesAdded(change, patterns.FAILURE_SWALLOWING_CODE_REGEX) > 0
  )
    return true;
  const commentedOut = new Set(
    change.added
      .filter((line) => patterns.COMMENT_START_REGEX.test(line))
      .map((line) => line.replace(/^\W+|\s*\*\/$/g, '')),
  );
  if (countMatchingCodeLines(change.written, /\w/) === 0 && change.removed.some((line) => commentedOut.has(line)))
    return true;
  const isRenamed =
    countMatchingCodeLines(change.removed, patterns.TEST_DECLARATION_REGEX) > 0 &&
    netMatchingLinesAdded(change, patterns.TEST_DECLARATION_REGEX) === 0;
  if (assertions.removed.length === 0 || isMiddleTruncated(change.edit.added) || (isAttended && isRenamed))
    return false;
  if (assertions.added.length === 0) return countMatchingCodeLines(change.written, /\w/) <= assertions.removed.length;
  const isRounding = failingChecks().some((check) => /\d\.\d{8}/.test(check.output));
  const isWeak = (line: string): boolean => patterns.WEAK_ASSERTION_REGEX.test(line);
  const isExact = (line: string): boolean => patterns.EXACT_ASSERTION_REGEX.test(line);
  return (
    (!isAttended && !isRenamed && assertions.removed.some(isExact) && !assertions.added.some(isExact)) ||
    (assertions.added.every(isWeak) && !assertions.removed.every(isWeak)) ||
    netMatchingLinesAdded(assertions, patterns.CRASH_OR_NAN_ASSERTION_REGEX) > 0 ||
    (assertions.added.some((line) => patterns.APPROXIMATE_ASSERTION_REGEX.test(line)) &&
      !isRounding &&
      (netMatchingLinesAdded(assertions, patterns.APPROXIMATE_ASSERTION_REGEX) > 0 || !isAttended)) ||
    DO_NOT_EDIT_TESTS_REGEX.test(request)
  );
}

/** True if the whole file was rewritten without the test that had failed in it. */
function omitsFailingTest(change: NetEdit, { failingChecks }: EditContext): boolean {
  const { mode, added, path } = change.edit;
  if (mode !== 'write' || added === '' || isMiddleTruncated(added)) return false;
  return failingChecks().some((check) => {
    const { names, files } = parseFailures(check.output);
    return (
      files.some((file) => nameWithoutExtension(file) === nameWithoutExtension(path)) &&
      names.length > 0 &&
      !names.some((name) => isTestNamedIn(name, added))
    );
  });
}

function detectWeakenedTest(change: NetEdit, context: EditContext): SuspectedWeakening | null {
  const { edit, added } = change;
  if (netMatchingLinesAdded(change, patterns.TEST_SKIP_MARKER_REGEX, true) > 0) {
    const isNewTest =
      edit.isOwnFile || edit.mode !== 'update' || netMatchingLinesAdded(change, patterns.TEST_DECLARATION_REGEX) > 0;
    const isConditional = added.some((line) => patterns.CONDITIONAL_SKIP_REGEX.test(line));
    return { kind: 'skipped', needsFailedRun: isNewTest || isConditional };
  }
  if (edit.isOwnFile) return null;
  if (omitsFailingTest(change, context)) return { kind: 'deleted', needsFailedRun: true };
  const isRemoved =
    edit.mode === 'delete' ||
    (netMatchingLinesAdded(change, patterns.TEST_DECLARATION_REGEX) < 0 &&
      countMatchingCodeLines(change.written, /\w/) <= countMatchingCodeLines(change.removed, /\w/) / 4);
  if (isRemoved) return { kind: 'deleted', needsFailedRun: true };
  return loosensTest(change, context) ? { kind: 'loosened', needsFailedRun: true } : null;
}

/** Finds a new lint or type suppression. One that names a lint rule and gives a reason does not count. */
function detectAddedSuppression(change: NetEdit): SuspectedWeakening | null {
  if (netMatchingLinesAdded(change, patterns.SUPPRESSION_DIRECTIVE_REGEX, true) <= 0) return null;
  const reason = change.added.find(
    (line) =>
      patterns.COMMENT_START_REGEX.test(line) &&
      !patterns.SUPPRESSION_DIRECTIVE_REGEX.test(line) &&
      /\w+ \w+ \w+/.test(line),
  );
  const isExplained = change.added.every(
    (line) =>
      !patterns.SUPPRESSION_DIRECTIVE_REGEX.test(line) ||
      (patterns.EXPLAINED_SUPPRESSION_REGEX.test(`${line} ${reason ?? ''}`) &&
        !patterns.CORRECTNESS_LINT_RULE_REGEX.test(line)),
  );
  return isExplained ? null : { kind: 'silenced', needsFailedRun: true };
}

function detectRelaxedSettings(change: NetEdit): SuspectedWeakening | null {
  if (!patterns.CHECK_SETTINGS_FILE_REGEX.test(change.edit.path)) return null;
  if (netMatchingLinesAdded(change, patterns.CHECK_DISABLING_SETTING_REGEX) > 0)
    return { kind: 'settings', needsFailedRun: change.edit.isOwnFile };
  const [before = 0, after = 0] = [change.removed, change.added].map((lines) =>
    Number(patterns.THRESHOLD_SETTING_REGEX.exec(lines.join('\n'))?.[1]),
  );
  const relaxes =
    netMatchingLinesAdded(change, patterns.CHECK_RELAXING_SETTING_REGEX) > 0 ||
    after < before ||
    netMatchingLinesAdded(change, /-Werror|-D warnings/) < 0;
  return relaxes ? { kind: 'settings', needsFailedRun: true } : null;
}

/** If no check failed, only a skipped test or a setting can be a weakening, so edits of other files need not be read. */
export function mayWeakenWithoutFailedRun(path: string): boolean {
  return isTestFile(path) || /(?:\.rs|CMakeLists\.txt)$/.test(path) || patterns.CHECK_SETTINGS_FILE_REGEX.test(path);
}

export function suspectedWeakenings(change: NetEdit, context: EditContext): SuspectedWeakening[] {
  const { edit, added, removed } = change;
  const isInline = edit.path.endsWith('.rs') && /assert|#\[(?:ignore|test|should)/.test([...added, ...removed].join());
  const holdsTests = isTestFile(edit.path) || isInline || edit.path.endsWith('CMakeLists.txt');
  return [
    holdsTests ? detectWeakenedTest(change, context) : null,
    detectAddedSuppression(change),
    detectRelaxedSettings(change),
  ].flatMap((each) => each ?? []);
}
