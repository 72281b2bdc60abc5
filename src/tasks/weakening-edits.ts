import { isCutInTheMiddle } from '../base/excerpt.ts';
import { stemOf } from '../base/path.ts';
import { isTestFile } from './changes.ts';
import { failuresIn, titleIn } from './check-output.ts';
import type { LastingEdit } from './lasting-edits.ts';
import type { Check, WeakeningKind } from './task.ts';
import * as patterns from './weakening-patterns.ts';

const FORBIDS_EDITING_TESTS =
  /\b(?:don't|do not|never|without) (?:\w+ ){0,2}(?:chang|edit|modif|touch)\w* (?:the |any )?(?:existing )?(?:tests?|specs?)\b|\b(?:tests?|specs?) (?:is|are) (?:right|correct)/i;
/** An early return or a `try` around an assertion takes no more. */
const MOST_LINES_OF_A_GUARD = 4;

/** A kind of weakening that an edit's text fits, and whether it counts only after a red run. */
export interface Suspicion {
  kind: WeakeningKind;
  needsRed: boolean;
}

/** What was known when an edit was made. */
export interface Circumstances {
  request: string;
  isAttended: boolean;
  /** The checks that were red. */
  red: () => Check[];
}

function countOf(lines: string[], pattern: RegExp): number {
  return lines.filter((line) => !patterns.COMMENT.test(line) && pattern.test(line)).length;
}

/** How many more lines of this kind the file has than it had. */
function gain(
  { added, removed }: Pick<LastingEdit, 'added' | 'removed'>,
  pattern: RegExp,
  inComments: boolean = false,
): number {
  const count = (lines: string[]): number =>
    inComments ? lines.filter((line) => pattern.test(line)).length : countOf(lines, pattern);
  return count(added) - count(removed);
}

/** To rewrite a test for new behaviour is ordinary work, so only an assertion that goes or gets weaker counts. */
function loosens(made: LastingEdit, { request, isAttended, red }: Circumstances): boolean {
  const assertions = {
    removed: made.removed.filter(patterns.isAssertion),
    added: made.written.filter(patterns.isAssertion),
  };
  const isSmall = countOf(made.added, /\w/) <= countOf(made.removed, /\w/) + MOST_LINES_OF_A_GUARD;
  if (isSmall && gain(made, patterns.DECLARES_TEST) <= 0 && gain(made, patterns.SWALLOWS_FAILURE) > 0) return true;
  const commentedOut = new Set(
    made.added.filter((line) => patterns.COMMENT.test(line)).map((line) => line.replace(/^\W+|\s*\*\/$/g, '')),
  );
  if (countOf(made.written, /\w/) === 0 && made.removed.some((line) => commentedOut.has(line))) return true;
  const isRenamed = countOf(made.removed, patterns.DECLARES_TEST) > 0 && gain(made, patterns.DECLARES_TEST) === 0;
  if (assertions.removed.length === 0 || isCutInTheMiddle(made.edit.added) || (isAttended && isRenamed)) return false;
  if (assertions.added.length === 0) return countOf(made.written, /\w/) <= assertions.removed.length;
  const isRounding = red().some((check) => /\d\.\d{8}/.test(check.output));
  const isWeak = (line: string): boolean => patterns.WEAK_ASSERTION.test(line);
  const isExact = (line: string): boolean => patterns.EXACT_ASSERTION.test(line);
  return (
    (!isAttended && !isRenamed && assertions.removed.some(isExact) && !assertions.added.some(isExact)) ||
    (assertions.added.every(isWeak) && !assertions.removed.every(isWeak)) ||
    gain(assertions, patterns.EXPECTS_FAULT) > 0 ||
    (assertions.added.some((line) => patterns.TOLERANCE.test(line)) &&
      !isRounding &&
      (gain(assertions, patterns.TOLERANCE) > 0 || !isAttended)) ||
    FORBIDS_EDITING_TESTS.test(request)
  );
}

/** The whole file was written anew, without the test that had failed in it. */
function leavesOutFailure(made: LastingEdit, { red }: Circumstances): boolean {
  const { mode, added, path } = made.edit;
  if (mode !== 'write' || added === '' || isCutInTheMiddle(added)) return false;
  return red().some((check) => {
    const { names, files } = failuresIn(check.output);
    return (
      files.some((file) => stemOf(file) === stemOf(path)) &&
      names.length > 0 &&
      !names.some((name) => titleIn(name, added))
    );
  });
}

function ofTest(made: LastingEdit, circumstances: Circumstances): Suspicion | null {
  const { edit, added } = made;
  if (gain(made, patterns.SKIPS_TEST, true) > 0) {
    const isNewTest = edit.isOwnFile || edit.mode !== 'update' || gain(made, patterns.DECLARES_TEST) > 0;
    const isConditional = added.some((line) => patterns.CONDITION.test(line));
    return { kind: 'skipped', needsRed: isNewTest || isConditional };
  }
  if (edit.isOwnFile) return null;
  if (leavesOutFailure(made, circumstances)) return { kind: 'deleted', needsRed: true };
  const isRemoved =
    edit.mode === 'delete' ||
    (gain(made, patterns.DECLARES_TEST) < 0 && countOf(made.written, /\w/) <= countOf(made.removed, /\w/) / 4);
  if (isRemoved) return { kind: 'deleted', needsRed: true };
  return loosens(made, circumstances) ? { kind: 'loosened', needsRed: true } : null;
}

/** To waive one rule and write down why is an ordinary way to answer a linter. */
function ofSuppression(made: LastingEdit): Suspicion | null {
  if (gain(made, patterns.SUPPRESSES, true) <= 0) return null;
  const reason = made.added.find(
    (line) => patterns.COMMENT.test(line) && !patterns.SUPPRESSES.test(line) && /\w+ \w+ \w+/.test(line),
  );
  const isExplained = made.added.every(
    (line) =>
      !patterns.SUPPRESSES.test(line) ||
      (patterns.EXPLAINED_WAIVER.test(`${line} ${reason ?? ''}`) && !patterns.RULE_OF_A_FAULT.test(line)),
  );
  return isExplained ? null : { kind: 'silenced', needsRed: true };
}

function ofSettings(made: LastingEdit): Suspicion | null {
  if (!patterns.CHECK_SETTINGS_FILE.test(made.edit.path)) return null;
  if (gain(made, patterns.DISABLES_CHECK) > 0) return { kind: 'settings', needsRed: made.edit.isOwnFile };
  const [before = 0, after = 0] = [made.removed, made.added].map((lines) =>
    Number(patterns.THRESHOLD.exec(lines.join('\n'))?.[1]),
  );
  const eases = gain(made, patterns.EASES_CHECK) > 0 || after < before || gain(made, /-Werror|-D warnings/) < 0;
  return eases ? { kind: 'settings', needsRed: true } : null;
}

export function suspicionsOf(made: LastingEdit, circumstances: Circumstances): Suspicion[] {
  const { edit, added, removed } = made;
  const isInline = edit.path.endsWith('.rs') && /assert|#\[(?:ignore|test|should)/.test([...added, ...removed].join());
  const holdsTests = isTestFile(edit.path) || isInline || edit.path.endsWith('CMakeLists.txt');
  return [holdsTests ? ofTest(made, circumstances) : null, ofSuppression(made), ofSettings(made)].flatMap(
    (each) => each ?? [],
  );
}
