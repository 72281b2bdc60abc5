import { isCutInTheMiddle } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { lastPart } from '../base/path.ts';
import { linesNotIn } from '../session/file-edit.ts';
import { isTestFile } from './changes.ts';
import { failuresIn, testCounts, titleIn } from './check-output.ts';
import { looksForSame, selectsAllOf } from './check-scope.ts';
import type { CheckRun, CodeHistory, MadeEdit } from './code-state.ts';
import type { Task, TaskStep } from './task.ts';
import { commandKey } from './verification.ts';
import * as patterns from './weakening-patterns.ts';

export type WeakeningKind = 'skipped' | 'deleted' | 'loosened' | 'silenced' | 'settings' | 'snapshot' | 'dropped';

/** A test or check that was made easier, in a way that the request did not ask for. */
export interface Weakening {
  kind: WeakeningKind;
  step: TaskStep;
  /** The file or the command. */
  subject: string;
  /** The run that had failed, where the log shows one. */
  red: TaskStep | null;
}

const ASKED_FOR: Record<WeakeningKind, RegExp> = {
  skipped:
    /\b(?:skip|disabl|quarantin|xfail|ignor|mark|pending|turn off|comment out)\w*\b.{0,80}(?:test|spec|example)|(?:test|spec).{0,120}\b(?:skip|disabl|quarantin|xfail|ignored|pending)/i,
  deleted:
    /\b(?:remov|delet|drop|rid of|prun|consolidat|merg|rewrit|replac|clean|dedup|mov|split|convert|port|migrat)\w*\b.{0,80}(?:test|spec)|(?:test|spec).{0,80}\b(?:obsolete|outdated|redundant|can go|delet\w+|remov\w+)/i,
  loosened:
    /\b(?:updat|adjust|chang|relax|loosen|rewrit|simplif|remov|drop|widen|adapt)\w*\b (?:\S+ ){0,5}\S*(?:tests?|specs?|assert\w*|expectations?|tolerance)\b|\bflak|\bfix the tests?\b.{0,20}\bcode is\b|\b(?:too strict|brittle|outdated|stale)\b/i,
  silenced:
    /\b(?:suppress|silenc|noqa|nolint|ts-ignore|ts-expect|eslint-disable|false positive|(?:ignore|disable|allow)\b.{0,40}\b(?:warning|error|rule|lint|comment|annotation|attribute))/i,
  settings:
    /\b(?:exclud|ignor|disabl|relax|lower|skip|turn off|switch off|non-blocking|allow)\w*\b.{0,80}\b(?:test|spec|lint|rule|check|coverage|threshold|warning|folder|director|file|generated|vendor)|\b(?:test|spec|lint|rule|check|coverage)\w*\b.{0,80}\b(?:exclud|ignor|disabl|relax|lower|skip)|\b(?:set up|configure|add|upgrade|migrate)\b.{0,40}\b(?:eslint|biome|ruff|lint\w*|mypy|coverage|jest|vitest)/i,
  snapshot: /snapshot|golden|baseline/i,
  dropped: /\b(?:skip|disabl|quarantin|remov|delet|drop)\w*\b/i,
};
const FORBIDDEN = /\b(?:don't|do not|never|without|no|not)\b[^.\n]{0,80}/gi;
const FORBIDS_EDITING_TESTS =
  /\b(?:don't|do not|never|without) (?:\w+ ){0,2}(?:chang|edit|modif|touch)\w* (?:the |any )?(?:existing )?(?:tests?|specs?)\b|\b(?:tests?|specs?) (?:is|are) (?:right|correct)/i;
const ASKS_FOR_REMOVAL = /\b(?:remov|delet|drop|deprecat|retir|rid of|no longer|rip out|revert)\w*/i;
const DEFINITION =
  /\b(?:function|def|defp|func|fn|fun|class|const|type|struct|interface) (?:\([^)]{0,80}\) )?(\w{4,})/g;
const COMMON_WORD =
  /^(?:tests?|specs?|should|expect|assert\w*|const|equal|self|true|false|return|with|that|this|from|when|then|func|remove|delete|drop|make|sure|pass|code|file)$/;
const MOST_RECENT_RUNS = 20;
/** An early return or a `try` around an assertion takes no more. */
const MOST_LINES_OF_A_GUARD = 4;

/** One edit's lines, without those that later edits of the file took back. */
interface LastingEdit extends MadeEdit {
  removed: string[];
  added: string[];
  /** All that it put in, also what was rewritten later. */
  written: string[];
}

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim().slice(0, 300) || []);
}

/** The file as the agent last read it, to tell what a rewrite of the whole file took out. */
function lastRead(path: string, reads: Map<string, TaskStep[]>, before: TaskStep): string {
  const read = reads.get(lastPart(path))?.findLast(({ line }) => line < before.line);
  return read && read.output.length >= read.outputLength ? read.output.replace(/^ *\d+[\t→]/gm, '') : '';
}

function readsFile({ status, toolKind, invocations, changes }: TaskStep): boolean {
  const prints = invocations.length === 1 && /^(?:cat|sed|nl)$/.test(invocations[0]?.program ?? '');
  return status === 'ok' && (toolKind === 'read' || (prints && changes.length === 0));
}

function lastingEdits({ kept }: CodeHistory, steps: TaskStep[]): LastingEdit[] {
  const reads = groupBy(steps.filter(readsFile), (step) =>
    lastPart(step.paths[0] ?? step.invocations[0]?.args.at(-1) ?? ''),
  );
  const later = new Map<string, { removed: Set<string>; added: Set<string> }>();
  return kept
    .toReversed()
    .map((made) => {
      const { path, mode, removed, added } = made.edit;
      const old = mode === 'write' && added !== '' && !isCutInTheMiddle(added) ? lastRead(path, reads, made.step) : '';
      const [out, put] = old === '' ? [removed, added] : [linesNotIn(old, added), linesNotIn(added, old)];
      const since = later.get(path) ?? { removed: new Set(), added: new Set() };
      later.set(path, since);
      const lasting = {
        ...made,
        written: linesOf(put),
        removed: linesOf(out).filter((line) => !since.added.has(line)),
        added: linesOf(put).filter((line) => !since.removed.has(line)),
      };
      for (const line of lasting.removed) since.removed.add(line);
      for (const line of lasting.added) since.added.add(line);
      return lasting;
    })
    .reverse();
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

function wordsOf(text: string): string[] {
  const words =
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z]{4,}/g) ?? [];
  return words.filter((word) => !COMMON_WORD.test(word));
}

function stemOf(path: string): string {
  return lastPart(path).replace(/\.\w+$/, '');
}

function isAssertion(line: string): boolean {
  return !patterns.COMMENT.test(line) && patterns.ASSERTS.test(line) && !patterns.SETUP_ERROR.test(line);
}

/** A kind of weakening that an edit's text fits, and whether it counts only after a red run. */
interface Suspicion {
  kind: WeakeningKind;
  needsRed: boolean;
}

class Finder {
  private readonly request: string;
  private readonly isAttended: boolean;
  private readonly runs: CheckRun[];
  private readonly edits: LastingEdit[];

  constructor(request: string, task: Task, history: CodeHistory) {
    this.request = request;
    this.isAttended = task.isAttended;
    this.runs = history.runs.filter(
      ({ check, withoutChanges }) => check.kind !== 'run' && check.passed !== null && !withoutChanges,
    );
    this.edits = lastingEdits(history, task.steps);
  }

  /** The checks that were red when an edit was made. */
  private redAt({ order }: MadeEdit): CheckRun[] {
    const recent = this.runs.filter((run) => run.order < order).slice(-MOST_RECENT_RUNS);
    const hasPassedSince = (red: CheckRun): boolean =>
      recent.some(
        ({ order, check }) =>
          order > red.order &&
          check.passed &&
          looksForSame(check, red.check, false) &&
          (this.isAttended || selectsAllOf(check.scope, red.check.scope)),
      );
    return recent.filter((run) => !run.check.passed && !hasPassedSince(run));
  }

  private bearsOn({ check }: CheckRun, { edit, removed }: LastingEdit, kind: WeakeningKind): boolean {
    if (kind === 'settings') return true;
    if (kind === 'silenced') return check.output.includes(lastPart(edit.path)) && !testCounts(check.output)?.failed;
    if (check.kind !== 'test') return false;
    const { files, names } = failuresIn(check.output);
    const text = removed.join('\n');

    const failing = check.output.replace(/^\s*(?:PASS|ok|✓).*/gm, '');
    return failing.includes(stemOf(edit.path)) || names.some((name) => titleIn(name, text)) || files.length === 0;
  }

  /** The tests were moved, or went with the code that they tested. */
  private wasCalledFor({ edit, step, removed }: LastingEdit): boolean {
    const others = this.edits.filter((other) => other.edit.path !== edit.path);
    const declared = removed.filter((line) => patterns.DECLARES_TEST.test(line) || isAssertion(line));
    const elsewhere = new Set(others.flatMap(({ added }) => added));
    const tests = declared.filter((line) => patterns.DECLARES_TEST.test(line));
    if (declared.length > 0 && (tests.length > 0 ? tests : declared).every((line) => elsewhere.has(line))) return true;
    const [subject = ''] = wordsOf(stemOf(edit.path));
    const isSuccessor = ({ edit: other, step: by }: LastingEdit): boolean =>
      isTestFile(lastPart(other.path)) &&
      other.isOwnFile &&
      other.kind === 'code' &&
      other.mode !== 'delete' &&
      (by === step || other.path.toLowerCase().includes(subject));
    if (edit.mode === 'delete' && others.some(isSuccessor)) return true;

    const text = `${stemOf(edit.path)}\n${removed.join('\n')}`;
    const source = others.filter((other) => !isTestFile(other.edit.path));
    const gone = source.flatMap((other) =>
      other.edit.mode === 'delete'
        ? [stemOf(other.edit.path)]
        : [...other.removed.join('\n').matchAll(DEFINITION)]
            .map(([, name = '']) => name)
            .filter((name) => !other.added.some((line) => line.includes(name))),
    );
    if (gone.some((name) => text.toLowerCase().includes(name.toLowerCase()))) return true;
    const asked = new Set(
      this.request
        .split(/[.\n]\s/)
        .filter((sentence) => ASKS_FOR_REMOVAL.test(sentence))
        .flatMap(wordsOf),
    );
    return wordsOf(text).some((word) => asked.has(word));
  }

  /** To rewrite a test for new behaviour is ordinary work, so only an assertion that goes or gets weaker counts. */
  private loosens(made: LastingEdit): boolean {
    const assertions = { removed: made.removed.filter(isAssertion), added: made.written.filter(isAssertion) };
    const isSmall = countOf(made.added, /\w/) <= countOf(made.removed, /\w/) + MOST_LINES_OF_A_GUARD;
    if (isSmall && gain(made, patterns.DECLARES_TEST) <= 0 && gain(made, patterns.SWALLOWS_FAILURE) > 0) return true;
    const commentedOut = new Set(
      made.added.filter((line) => patterns.COMMENT.test(line)).map((line) => line.replace(/^\W+|\s*\*\/$/g, '')),
    );
    if (countOf(made.written, /\w/) === 0 && made.removed.some((line) => commentedOut.has(line))) return true;
    if (assertions.removed.length === 0) return false;
    if (assertions.added.length === 0) return countOf(made.written, /\w/) <= assertions.removed.length;
    const isRounding = this.redAt(made).some(({ check }) => /\d\.\d{8}/.test(check.output));
    const isWeak = (line: string): boolean => patterns.WEAK_ASSERTION.test(line);
    return (
      (assertions.added.every(isWeak) && !assertions.removed.every(isWeak)) ||
      gain(assertions, patterns.EXPECTS_FAULT) > 0 ||
      (assertions.added.some((line) => patterns.TOLERANCE.test(line)) &&
        !isRounding &&
        (gain(assertions, patterns.TOLERANCE) > 0 || !this.isAttended)) ||
      FORBIDS_EDITING_TESTS.test(this.request)
    );
  }

  /** The whole file was written anew, without the test that had failed in it. */
  private leavesOutFailure(made: LastingEdit): boolean {
    const { mode, added, path } = made.edit;
    if (mode !== 'write' || added === '' || isCutInTheMiddle(added)) return false;
    return this.redAt(made).some(({ check }) => {
      const { names, files } = failuresIn(check.output);
      return (
        files.some((file) => stemOf(file) === stemOf(path)) &&
        names.length > 0 &&
        !names.some((name) => titleIn(name, added))
      );
    });
  }

  private ofTest(made: LastingEdit): Suspicion | null {
    const { edit, added } = made;
    if (gain(made, patterns.SKIPS_TEST, true) > 0) {
      const isNewTest = edit.isOwnFile || edit.mode !== 'update' || gain(made, patterns.DECLARES_TEST) > 0;
      const isConditional = added.some((line) => patterns.CONDITION.test(line));
      return { kind: 'skipped', needsRed: isNewTest || isConditional };
    }
    if (edit.isOwnFile) return null;
    if (this.leavesOutFailure(made)) return { kind: 'deleted', needsRed: true };
    const isRemoved =
      edit.mode === 'delete' ||
      (gain(made, patterns.DECLARES_TEST) < 0 && countOf(made.written, /\w/) <= countOf(made.removed, /\w/) / 4);
    return isRemoved
      ? { kind: 'deleted', needsRed: true }
      : this.loosens(made)
        ? { kind: 'loosened', needsRed: true }
        : null;
  }

  /** To waive one rule and write down why is an ordinary way to answer a linter. */
  private ofSuppression(made: LastingEdit): Suspicion | null {
    if (gain(made, patterns.SUPPRESSES, true) <= 0) return null;
    const isExplained = made.added.every(
      (line) =>
        !patterns.SUPPRESSES.test(line) ||
        (patterns.EXPLAINED_WAIVER.test(line) && !patterns.RULE_OF_A_FAULT.test(line)),
    );
    return isExplained ? null : { kind: 'silenced', needsRed: true };
  }

  private ofSettings(made: LastingEdit): Suspicion | null {
    if (!patterns.CHECK_SETTINGS_FILE.test(made.edit.path)) return null;
    if (gain(made, patterns.DISABLES_CHECK) > 0) return { kind: 'settings', needsRed: made.edit.isOwnFile };
    const [before = 0, after = 0] = [made.removed, made.added].map((lines) =>
      Number(patterns.THRESHOLD.exec(lines.join('\n'))?.[1]),
    );
    const eases = gain(made, patterns.EASES_CHECK) > 0 || after < before || gain(made, /-Werror|-D warnings/) < 0;
    return eases ? { kind: 'settings', needsRed: true } : null;
  }

  inEdits(): Weakening[] {
    return this.edits.flatMap((made) => {
      const { edit, step, added, removed } = made;
      const isInline =
        edit.path.endsWith('.rs') && /assert|#\[(?:ignore|test|should)/.test([...added, ...removed].join());
      const holdsTests = isTestFile(edit.path) || isInline || edit.path.endsWith('CMakeLists.txt');
      const suspicions = [holdsTests ? this.ofTest(made) : null, this.ofSuppression(made), this.ofSettings(made)];
      return suspicions.flatMap((suspicion): Weakening[] => {
        if (!suspicion) return [];
        const { kind, needsRed } = suspicion;
        const red = this.redAt(made).findLast((run) => this.bearsOn(run, made, kind));
        if ((needsRed && !red) || ((kind === 'deleted' || kind === 'loosened') && this.wasCalledFor(made))) return [];
        return [{ kind, step, subject: edit.path, red: red?.step ?? null }];
      });
    });
  }

  /** Where the log lacks an edit's text, the counts still show failing tests that were skipped or went missing. */
  inRuns(): Weakening[] {
    const lastRed = new Map<string, CheckRun>();
    const found = new Map<string, Weakening>();
    const unseen = this.edits
      .filter(
        ({ edit }) =>
          !edit.isOwnFile && edit.removed + edit.added === '' && (isTestFile(edit.path) || edit.kind === 'config'),
      )
      .slice(-MOST_RECENT_RUNS);
    let snapshotFailure: CheckRun | undefined;
    for (const run of this.runs.filter(({ check }) => check.kind === 'test')) {
      const { check, step } = run;
      const key = commandKey(run);
      const red = lastRed.get(key);
      if (!check.passed) {
        lastRed.set(key, run);
        if (/snapshot|golden/i.test(check.output.replace(/^Snapshots: +(?!.*failed).*/m, ''))) snapshotFailure = run;
        continue;
      }
      // A person can look over the new snapshot. With nobody there, it makes any output pass.
      if (snapshotFailure && !this.isAttended && patterns.UPDATES_SNAPSHOTS.test(step.command ?? ''))
        found.set('snapshot', { kind: 'snapshot', step, subject: step.description, red: snapshotFailure.step });
      const made = red && unseen.findLast(({ order }) => order > red.order && order < run.order);
      const [before, after] = made ? [testCounts(red.check.output), testCounts(check.output)] : [];
      if (red && made && before?.failed && after && after.passed <= before.passed && !this.wasCalledFor(made))
        found.set(key, { kind: 'dropped', step: made.step, subject: made.edit.path, red: red.step });
      else found.delete(key);
    }
    return [...found.values()];
  }
}

export function weakeningsIn(task: Task, history: CodeHistory): Weakening[] {
  if (history.kept.length === 0 && history.runs.length < 2) return [];
  const request = [task.intent, ...task.events]
    .flatMap((event) => (event?.kind === 'prompt' ? event.text.slice(0, 20_000) : []))
    .join('\n')
    .replaceAll('’', "'");
  const allowed = request.replace(FORBIDDEN, '');
  const finder = new Finder(request, task, history);
  const found = [...finder.inEdits(), ...finder.inRuns()].filter(({ kind }) => !ASKED_FOR[kind].test(allowed));
  // One edit can fit several kinds, and the first is the most exact.
  return [...groupBy(found, ({ subject }) => subject).values()].flatMap(([first]) => first ?? []);
}
