import type { Invocation } from '../session/invocation.ts';
import type { Step } from '../session/session.ts';
import { checkKindOf } from './check-commands.ts';
import type { Check, CheckKind, TaskStep } from './task.ts';

/** What test runners and compilers print on failure. `| tail` hides the exit code, so the words have to tell. */
const FAILURE_OUTPUT: Record<CheckKind, RegExp> = {
  test: /^[ \t]*(?:--- FAIL|FAIL(?:ED)?\b|not ok \d)|\] (?:--- )?FAIL\b|(?<![\w.])[1-9]\d{0,5} (?:failed|failing|failures?|fail)\b|test result: FAILED|^(?:#|ℹ) fail [1-9]|Failures: [1-9]|Failed: +[1-9]|[1-9]\d{0,5} errors? in \d/m,
  build:
    /\berror TS\d|\berror\[E\d|^error: could not compile|:\d+:\d+: (?:fatal )?error\b|^\S{1,200}\.go:\d+:\d+: |\[(?:build|setup) failed\]|BUILD FAIL|Build failed|Failed to compile|^make(?:\[\d+\])?: \*\*\*|CompileError|undefined reference to/m,
  lint: /^[1-9]\d{0,5} issues:|\([1-9]\d{0,5} errors?,|^Found [1-9]\d{0,5} (?:errors?\b(?! \(\d+ fixed, 0)|diagnostic)/m,
  run: /^Traceback \(most recent call last\)|^panic: |^(?:Syntax|Reference|Type)Error: |Segmentation fault|^thread '\w+' panicked/m,
};
const RUNNER_FAILED =
  /ERROR task failed|ELIFECYCLE|^npm (?:ERR!|error) (?:code|Lifecycle)|exited with code [1-9]|\bexited \([1-9]/m;
const NEVER_STARTED =
  /command not found|Missing script|No module named '?(?:pytest|mypy|ruff)|cd: .{0,200}no such file|no task .{1,80} found|Command timed out|unrecognized (?:subcommand|arguments)|could not find .Cargo\.toml|no tests ran|No tests? (?:files )?found/i;

/** A runner's closing line, by which a test run is known even when the command is a project's own script or hook. */
const TESTS_PASSED =
  /^ok {1,4}\t\S|(?<![\w.])\d{1,6} (?:tests? )?(?:passed|passing)\b|test result: ok|\d tests?, 0 failures|^ ?\d{1,6} pass$|^(?:#|ℹ) fail 0$|All tests passed/im;
const ONLY_SHOWS_TEXT =
  /^(?:cat|head|tail|grep|rg|sed|awk|jq|ls|find|echo|printf|wc|sort|cd|git|gh|curl|sleep|diff|bd)$/;
const BROWSER_TOOL =
  /(?:browser|playwright|puppeteer|chrome|preview).{0,100}(?:screenshot|snapshot|eval|javascript|click|console|page_text|run_code)/i;

function checkResults(step: Step, kinds: CheckKind[], hasOwnExitCode: boolean): Check[] {
  // Where the log has no exit code, the output has to show a pass or a failure in so many words.
  const status = step.background ?? (step.hidesStatus ? 'failed' : step.status);
  const decidesExitCode = hasOwnExitCode && !step.hidesStatus;
  const all = (passed: boolean | null): Check[] => kinds.map((kind) => ({ kind, passed }));
  if (status !== 'ok' && status !== 'failed') return all(null);

  const shown = (Object.keys(FAILURE_OUTPUT) as CheckKind[]).filter((kind) => FAILURE_OUTPUT[kind].test(step.output));
  const showsFailure = shown.length > 0 || RUNNER_FAILED.test(step.output);
  if (!showsFailure && NEVER_STARTED.test(step.output)) return all(null);
  if (status === 'ok') {
    // With its own exit code of 0, a check passed whatever its logs say, unless they are a runner's own verdict.
    const overruled = decidesExitCode && !kinds.some((kind) => kind !== 'run' && shown.includes(kind));
    if (!showsFailure || overruled) return all(true);
  } else if (!showsFailure && !decidesExitCode) return all(TESTS_PASSED.test(step.output) || null);

  // In `lint && test`, the output tells which of them failed.
  const blamed = kinds.find((kind) => shown.includes(kind)) ?? kinds.find((kind) => kind !== 'test') ?? 'test';
  const testsPassed = TESTS_PASSED.test(step.output) || null;
  const others = kinds
    .filter((kind) => kind !== blamed)
    .map((kind) => ({ kind, passed: kind === 'test' ? testsPassed : null }));
  return [...others, { kind: blamed, passed: false }];
}

/**
 * Whether one of a step's programs passed; null where the log does not show it. This is stricter than a task's outcome:
 * with the exit code hidden, output that shows no failure is not enough.
 */
export function didPass(step: Step, invocation: Invocation): boolean | null {
  const kind = checkKindOf(invocation, new Set()) ?? 'run';
  const hasOwnExitCode = !invocation.masked && (step.status === 'ok' || invocation === step.invocations.at(-1));
  const [{ passed } = { passed: null }] = checkResults(step, [kind], hasOwnExitCode);
  return passed && !hasOwnExitCode && !TESTS_PASSED.test(step.output) ? null : passed;
}

/** The checks that a step ran after its program number `after`. */
export function checksOf(step: Step, after: number, changedFiles: ReadonlySet<string>): Check[] {
  if (step.status === 'rejected' || step.status === 'cancelled') return [];
  if (step.toolKind === 'other' && step.status === 'ok' && BROWSER_TOOL.test(step.tool))
    return [{ kind: 'run', passed: true }];
  // A run with the changes stashed tests the old code.
  if (step.invocations.some(({ program, args }) => program === 'git' && args[0] === 'stash')) return [];
  const invocations = step.invocations.slice(after + 1);
  const found = invocations.map((invocation) => checkKindOf(invocation, changedFiles));
  const kinds = new Set(found.filter((kind) => kind !== null));
  const mayRunTests = invocations.some(
    ({ program, args }) => !ONLY_SHOWS_TEXT.test(program) || (program === 'git' && args[0] === 'push'),
  );
  if (mayRunTests && TESTS_PASSED.test(step.output)) kinds.add('test');
  if (kinds.size === 0) return [];
  return checkResults(step, [...kinds], Boolean(found.at(-1)) && !invocations.at(-1)?.piped);
}

/** `| tail` lets a red test run end well. */
export function wentWrong(step: TaskStep): boolean {
  return step.status === 'failed' || failsCheck(step);
}

export function failsCheck(step: TaskStep): boolean {
  return step.checks.some((check) => check.passed === false);
}
