import type { Invocation } from '../session/invocation.ts';
import type { Step } from '../session/session.ts';
import { runsNoTests } from './check-commands.ts';
import {
  detectPassedOrNoTests,
  endsBeforeSummary,
  failureKindsIn,
  hasFinalSummary,
  parseTestCounts,
  showsCouldNotStart,
  showsMissingService,
  showsRunningOrTimedOut,
  showsScriptRunnerError,
  showsWindowsStartError,
  someTestsPassed,
} from './check-output.ts';
import type { CheckKind, CheckResult, NoResultReason, TaskStep, TestCounts } from './task.ts';

const ECHO_PROGRAM_REGEX = /^(?:echo|printf)$/;
const LINE_FILTER_PROGRAM_REGEX = /^(?:grep|egrep|rg|awk|sed|wc|cut|findstr)$/;
/** The exit codes of `timeout` and of a program killed by a signal. */
const KILLED_EXIT_CODES: (number | null)[] = [124, 130, 137, 143];
const FAILURE_KEYWORD_REGEX = /fail|error|result|✗|×|not ok/i;

export interface CheckCall {
  kind: CheckKind;
  /** Its index in the step's invocations. */
  at: number;
}

/** Output that is parsed once and shared by a step's checks, because a script can contain thousands of them. */
export interface ParsedCheckOutput {
  calls: CheckCall[];
  rawOutput: string;
  /** The output without the lines that the command echoed. */
  output: string;
  /** The trimmed lines of the step's whole output. Empty if nothing is echoed. */
  lines: string[];
  /** For each invocation, the index of the next `echo` or `printf`. */
  nextEcho: number[];
  counts: TestCounts | null;
  failureKinds: CheckKind[];
  tests: ReturnType<typeof detectPassedOrNoTests>;
  hasRunnerFailed: boolean;
  hasStartError: boolean;
  isFiltered: boolean;
  likeliestFailed: CheckKind | undefined;
  /** The index of the last check whose kind of failure appears in the output, or -1. */
  lastFailureIndex: number;
}

/** Whether `$LASTEXITCODE` at index `to` is still that of the program at index `at`. */
function keepsLastExitCode(invocations: Invocation[], at: number, to: number): boolean {
  let next = at + 1;
  while (next < to && invocations[next]?.isCmdlet && invocations[next]?.program !== 'head') next++;
  return next === to;
}

/** The exit code printed by `; echo $?`, or implied by whether `&& echo ok` printed. */
function echoedExitCode({ invocations }: Step, at: number, { nextEcho, lines }: ParsedCheckOutput): number | null {
  const [invocation, next] = [invocations[at], invocations[at + 1]];
  const echoAt = nextEcho[at] ?? -1;
  const text = invocations[echoAt]?.args.join(' ') ?? '';
  if (invocation?.isCmdlet || invocation?.mayNotRun || invocations[echoAt]?.mayNotRun) return null;
  const isOwnCode = /^[^$]*\$\(?\$?LASTEXITCODE/i.test(text)
    ? keepsLastExitCode(invocations, at, echoAt)
    : invocation?.piped
      ? /PIPESTATUS\[0\]/.test(text)
      : echoAt === at + 1 && text.includes('$?');
  if (isOwnCode && invocations[echoAt]?.follows !== '||') {
    const label = text.slice(0, text.indexOf('$')).replace(/^(?:-e |\\n)+/, '');
    // A killed program may not end its last line, so the label can follow other text.
    const printed = lines
      .map((line) => (label === '' ? line : (line.split(label)[1] ?? '')))
      .map((rest) => (invocation?.windowsLine ? rest.replace(/^True$/, '0').replace(/^False$/, '1') : rest))
      .findLast((rest) => /^\d{1,3}\b\D{0,20}$/.test(rest));
    return printed === undefined ? null : Number.parseInt(printed, 10);
  }
  if (invocation?.piped || echoAt !== at + 1 || next?.follows !== '&&' || /^\W*$|[$%\\]/.test(text)) return null;
  if (lines.includes(text.trim())) return 0;
  // PowerShell prints each argument on its own line, and works out what is in parentheses.
  return next.windowsLine && (next.args.length > 1 || /[(\n]/.test(text)) ? null : 1;
}

function withoutEchoes(output: string, invocations: Invocation[]): string {
  const echoed = invocations.flatMap(({ program, args }) =>
    ECHO_PROGRAM_REGEX.test(program) ? args.join(' ').split(/\\n|\n/) : [],
  );
  if (echoed.length === 0) return output;
  const echoedLines = new Set(echoed.map((line) => line.trim()));
  return output
    .split('\n')
    .filter((line) => !echoedLines.has(line.trim()))
    .join('\n');
}

/** Whether failure output from this program would have got through the pipeline after it. */
function wouldShowFailure(invocations: Invocation[], at: number, output: string): boolean {
  if (invocations[at]?.hidesOutput) return false;
  for (let position = at; invocations[position]?.piped; position++) {
    const filter = invocations[position + 1];
    if (!filter || filter.unparsed) return false;
    const words = filter.args.join(' ');
    const maxLines = Number(/(?:^|-n ?|-)(\d+)/.exec(words)?.[1] ?? 10);
    if (filter.program === 'head' && output.replace(/\n$/, '').split('\n').length >= maxLines - 1) return false;
    const isInverted = filter.args.some((arg) => /^-[a-zA-Z]{0,4}v|^\/[vV]$/.test(arg));
    const counts = filter.program === 'wc' || filter.args.includes('-c') || filter.args.includes('-q');
    if (LINE_FILTER_PROGRAM_REGEX.test(filter.program) && (counts || FAILURE_KEYWORD_REGEX.test(words) === isInverted))
      return false;
  }
  return true;
}

/** `go test ./... | grep -v ^ok` prints nothing if all tests pass. */
function hidesPassingGoPackages(invocations: Invocation[], at: number): boolean {
  const [invocation, filter] = [invocations[at], invocations[at + 1]];
  const runsAll =
    invocation?.program === 'go' && invocation.piped && !invocation.args.some((arg) => /^-(?:run|skip)/.test(arg));
  return runsAll && filter?.program === 'grep' && /^-\w*v.*\bok\b/.test(filter.args.join(' '));
}

/** A cmdlet after a check only formats its output or cleans up, unless it depends on the check's success. */
function isUnlikelyToFail({ program, isCmdlet, follows }: Invocation): boolean {
  return ECHO_PROGRAM_REGEX.test(program) || (isCmdlet === true && follows !== '&&');
}

function makeCheckResult(passed: boolean | NoResultReason, output: string): CheckResult {
  return typeof passed === 'boolean' ? { passed, noResult: null, output } : { passed: null, noResult: passed, output };
}

/**
 * For `lint && test`, the output usually shows which one failed. If not, pick the first check that can fail silently.
 */
function likeliestFailedKind(calls: CheckCall[], failureKinds: CheckKind[]): CheckKind | undefined {
  const kinds = calls.map(({ kind }) => kind);
  return failureKinds.find((kind) => kinds.includes(kind)) ?? kinds.find((kind) => kind !== 'test') ?? kinds[0];
}

export function parseCheckOutput(step: Step, calls: CheckCall[], rawOutput: string): ParsedCheckOutput {
  const { invocations } = step;
  const output = withoutEchoes(rawOutput, invocations);
  const counts = parseTestCounts(output);
  const failureKinds = failureKindsIn(output, counts);
  const nextEcho: number[] = [];
  for (const [at, { program }] of invocations.entries())
    if (ECHO_PROGRAM_REGEX.test(program)) while (nextEcho.length < at) nextEcho.push(at);
  return {
    calls,
    rawOutput,
    output,
    lines: nextEcho.length > 0 ? step.output.split('\n').map((line) => line.trim()) : [],
    nextEcho,
    counts,
    failureKinds,
    tests: calls.some(({ kind }) => kind === 'test') ? detectPassedOrNoTests(output, counts) : null,
    hasRunnerFailed: showsScriptRunnerError(output),
    hasStartError: showsWindowsStartError(output),
    isFiltered: invocations.some(({ program }) => LINE_FILTER_PROGRAM_REGEX.test(program)),
    likeliestFailed: likeliestFailedKind(calls, failureKinds),
    lastFailureIndex: calls.findLast(({ kind }) => failureKinds.includes(kind))?.at ?? -1,
  };
}

/** A check passes only if it has its own exit code of 0, or if its output would have shown a failure and does not. */
export function inferCheckResult(step: Step, call: CheckCall, parsed: ParsedCheckOutput): CheckResult {
  const { calls, rawOutput, output, counts, failureKinds, hasRunnerFailed, isFiltered } = parsed;
  const { invocations } = step;
  const invocation = invocations[call.at];
  const result = (passed: boolean | NoResultReason): CheckResult => makeCheckResult(passed, output);
  const status = step.background ?? step.status;
  if (invocation && runsNoTests(invocation)) return result('empty');
  if (status === 'running' || (status === 'unknown' && !step.lacksStatus)) return result('unfinished');

  const tests = call.kind === 'test' ? parsed.tests : null;
  const showsFailure = failureKinds.length > 0 || hasRunnerFailed;
  const code = echoedExitCode(step, call.at, parsed);
  if (
    !showsFailure &&
    !counts &&
    ((step.background === null && showsRunningOrTimedOut(output)) || KILLED_EXIT_CODES.includes(code))
  )
    return result('unfinished');
  if (invocation?.windowsLine && parsed.hasStartError && !counts && !showsFailure) return result('not_started');
  const stepSucceeded = step.lacksStatus ? null : status === 'ok';
  const isLastToRun = call === calls.at(-1) && invocations.slice(call.at + 1).every(isUnlikelyToFail);
  const passedByStepStatus = invocation?.masked || (!stepSucceeded && !isLastToRun) ? null : stepSucceeded;
  const passedByExitCode = code === null ? passedByStepStatus : code === 0;

  if (passedByExitCode === true) {
    // Exit code 0 means a pass whatever the logs say, unless the runner itself reports a failure.
    const isOverruled =
      call.kind !== 'run' &&
      failureKinds.includes(call.kind) &&
      (!counts || counts.failed > 0 || call.kind !== 'test') &&
      !/Flakes: [1-9]/.test(output);
    return result(isOverruled ? false : tests === 'none' ? 'empty' : true);
  }
  const hasFailed = showsFailure || passedByExitCode === false;
  if (
    !failureKinds.some((kind) => kind === 'test' || kind === 'build') &&
    !counts?.passed &&
    showsCouldNotStart(output)
  )
    return result('not_started');
  const isFailureVisible = wouldShowFailure(invocations, call.at, rawOutput);
  if (tests === 'none' && failureKinds.length === 0) return result(isFiltered && !counts ? 'hidden' : 'empty');
  if (hasFailed || stepSucceeded === false) {
    const isLikelyCause = hasFailed && parsed.likeliestFailed === call.kind;
    const onlyLogsErrors =
      passedByExitCode === null &&
      tests === 'passed' &&
      !failureKinds.includes('test') &&
      counts !== null &&
      !hasRunnerFailed &&
      failureKinds.every((kind) => kind === 'run');
    if (isLikelyCause && !onlyLogsErrors) {
      const couldNotStart = call.kind !== 'run' && showsMissingService(output) && !someTestsPassed(output);
      return result(couldNotStart ? 'not_started' : false);
    }
    if (tests !== 'passed') {
      const chainContinued =
        !invocation?.piped && invocations[call.at + 1]?.follows === '&&' && parsed.lastFailureIndex > call.at;
      if (chainContinued) return result(true);
      const hidesFailure =
        !hasFailed && !invocation?.masked && call === calls[0] && calls.at(-1)?.at === invocations.length - 1;
      return result(hidesFailure ? false : 'hidden');
    }
  }
  if (call.kind === 'test' && isFailureVisible && tests === null && hidesPassingGoPackages(invocations, call.at))
    return result(true);
  if (call.kind === 'test' && !isFiltered && endsBeforeSummary(output, counts)) return result('unfinished');
  if (call.kind === 'test')
    return result((tests === 'passed' && (isFailureVisible || hasFinalSummary(output))) || 'hidden');
  // Compilers and linters print nothing when they pass.
  const isOutputInLog =
    invocation !== undefined && !invocation.inBackground && !invocation.mayNotRun && invocation.writes.length === 0;
  const isRecorded = !step.lacksStatus || step.outputLength > 0 || step.endLine !== step.line;
  return result((isFailureVisible && isOutputInLog && isRecorded) || 'hidden');
}

/** The step's status is not enough, because `| tail` makes a failing test run exit with 0. */
export function stepOrCheckFailed(step: TaskStep): boolean {
  return step.status === 'failed' || hasFailedCheck(step);
}

export function hasFailedCheck(step: TaskStep): boolean {
  return step.checks.some((check) => check.passed === false);
}
