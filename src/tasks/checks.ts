import type { Invocation } from '../session/invocation.ts';
import type { Step } from '../session/session.ts';
import { runsNoTests } from './check-commands.ts';
import {
  endsBeforeSummary,
  failureKindsIn,
  hasFinalSummary,
  isUnfinished,
  lacksService,
  neverStarted,
  runnerFailed,
  somePassed,
  testCounts,
  testEvidenceIn,
} from './check-output.ts';
import type { CheckKind, CheckResult, NoResultReason, TaskStep, TestCounts } from './task.ts';

const ECHO_PROGRAM = /^(?:echo|printf)$/;
const LINE_FILTER = /^(?:grep|egrep|rg|awk|sed|wc|cut|select-string|findstr)$/;
/** The exit codes of `timeout`, and of a program that a signal ended. */
const KILLED_CODES: (number | null)[] = [124, 130, 137, 143];
const FAILURE_KEYWORD = /fail|error|result|✗|×|not ok/i;

/** One program of a step that is a check. */
export interface CheckCall {
  kind: CheckKind;
  /** Its position among the step's programs. */
  at: number;
}

/** What is read from an output once, for all the checks of a step that share it. A script can have thousands. */
export interface ParsedOutput {
  calls: CheckCall[];
  given: string;
  /** Without what the command itself printed. */
  output: string;
  /** Those of the step's whole output. */
  lines: string[];
  /** For each program, the position of the first later one that prints text. */
  nextEcho: number[];
  counts: TestCounts | null;
  shown: CheckKind[];
  tests: ReturnType<typeof testEvidenceIn>;
  hasRunnerFailed: boolean;
  isFiltered: boolean;
  blamed: CheckKind | undefined;
  /** The position of the last check of a kind whose failure shows, or -1. */
  lastShownAt: number;
}

/** The exit code that `; echo $?` printed, or that `&& echo ok` shows to have been 0. */
function echoedExitCode({ invocations }: Step, at: number, { nextEcho, lines }: ParsedOutput): number | null {
  const [invocation, next] = [invocations[at], invocations[at + 1]];
  const echoAt = nextEcho[at] ?? -1;
  const text = invocations[echoAt]?.args.join(' ') ?? '';
  const isOwnCode = invocation?.piped ? /PIPESTATUS\[0\]/.test(text) : echoAt === at + 1 && text.includes('$?');
  if (isOwnCode && invocations[echoAt]?.follows !== '||') {
    const label = text.slice(0, text.indexOf('$')).replace(/^(?:-e |\\n)+/, '');
    // A program that was killed leaves its last line open, so a label can follow other text.
    const printed = lines
      .map((line) => (label === '' ? line : (line.split(label)[1] ?? '')))
      .findLast((rest) => /^\d{1,3}\b\D{0,20}$/.test(rest));
    return printed === undefined ? null : Number.parseInt(printed, 10);
  }
  if (invocation?.piped || echoAt !== at + 1 || next?.follows !== '&&' || /^\W*$|[$%\\]/.test(text)) return null;
  return lines.includes(text.trim()) ? 0 : 1;
}

/** The output without what the command itself had `echo` print. */
function withoutEchoes(output: string, invocations: Invocation[]): string {
  const echoed = invocations.flatMap(({ program, args }) =>
    ECHO_PROGRAM.test(program) ? args.join(' ').split(/\\n|\n/) : [],
  );
  if (echoed.length === 0) return output;
  const echoedLines = new Set(echoed.map((line) => line.trim()));
  return output
    .split('\n')
    .filter((line) => !echoedLines.has(line.trim()))
    .join('\n');
}

/** Whether a failure would have reached the log through the pipes and redirections after this program. */
function wouldShowFailure(invocations: Invocation[], at: number, output: string): boolean {
  for (let position = at; invocations[position]?.piped; position++) {
    const filter = invocations[position + 1];
    if (!filter || filter.unparsed) return false;
    const words = filter.args.join(' ');
    const maxLines = Number(/(?:^|-n ?|-)(\d+)/.exec(words)?.[1] ?? 10);
    if (filter.program === 'head' && output.replace(/\n$/, '').split('\n').length >= maxLines - 1) return false;
    const isInverted = filter.args.some((arg) => /^-[a-zA-Z]{0,4}v/.test(arg));
    const counts = filter.program === 'wc' || filter.args.includes('-c') || filter.args.includes('-q');
    if (LINE_FILTER.test(filter.program) && (counts || FAILURE_KEYWORD.test(words) === isInverted)) return false;
  }
  return true;
}

/** `go test ./... | grep -v ^ok` prints nothing where all is well. */
function showsOnlyFailures(invocations: Invocation[], at: number): boolean {
  const [invocation, filter] = [invocations[at], invocations[at + 1]];
  const runsAll =
    invocation?.program === 'go' && invocation.piped && !invocation.args.some((arg) => /^-(?:run|skip)/.test(arg));
  return runsAll && filter?.program === 'grep' && /^-\w*v.*\bok\b/.test(filter.args.join(' '));
}

function resultOf(passed: boolean | NoResultReason, output: string): CheckResult {
  return typeof passed === 'boolean' ? { passed, noResult: null, output } : { passed: null, noResult: passed, output };
}

/** In `lint && test`, the output tells which of them failed. Where it does not, the first that can fail silently did. */
function likeliestFailedKind(calls: CheckCall[], shown: CheckKind[]): CheckKind | undefined {
  const kinds = calls.map(({ kind }) => kind);
  return shown.find((kind) => kinds.includes(kind)) ?? kinds.find((kind) => kind !== 'test') ?? kinds[0];
}

export function parseCheckOutput(step: Step, calls: CheckCall[], given: string): ParsedOutput {
  const { invocations } = step;
  const output = withoutEchoes(given, invocations);
  const counts = testCounts(output);
  const shown = failureKindsIn(output, counts);
  const nextEcho: number[] = [];
  for (const [at, { program }] of invocations.entries())
    if (ECHO_PROGRAM.test(program)) while (nextEcho.length < at) nextEcho.push(at);
  return {
    calls,
    given,
    output,
    lines: nextEcho.length > 0 ? step.output.split('\n').map((line) => line.trim()) : [],
    nextEcho,
    counts,
    shown,
    tests: calls.some(({ kind }) => kind === 'test') ? testEvidenceIn(output, counts) : null,
    hasRunnerFailed: runnerFailed(output),
    isFiltered: invocations.some(({ program }) => LINE_FILTER.test(program)),
    blamed: likeliestFailedKind(calls, shown),
    lastShownAt: calls.findLast(({ kind }) => shown.includes(kind))?.at ?? -1,
  };
}

/** How one of a step's checks ended. A pass needs an exit code of its own, or an output in which a failure would have shown. */
export function checkResult(step: Step, call: CheckCall, shared: ParsedOutput): CheckResult {
  const { calls, given, output, counts, shown, hasRunnerFailed, isFiltered } = shared;
  const { invocations } = step;
  const invocation = invocations[call.at];
  const result = (passed: boolean | NoResultReason): CheckResult => resultOf(passed, output);
  const status = step.background ?? step.status;
  if (invocation && runsNoTests(invocation)) return result('empty');
  if (status === 'running' || (status === 'unknown' && !step.lacksStatus)) return result('unfinished');

  const tests = call.kind === 'test' ? shared.tests : null;
  const showsFailure = shown.length > 0 || hasRunnerFailed;
  const code = echoedExitCode(step, call.at, shared);
  if (!showsFailure && !counts && ((step.background === null && isUnfinished(output)) || KILLED_CODES.includes(code)))
    return result('unfinished');
  const stepSucceeded = step.lacksStatus ? null : status === 'ok';
  const isLastToRun =
    call === calls.at(-1) && invocations.slice(call.at + 1).every(({ program }) => ECHO_PROGRAM.test(program));
  const passedByStepStatus = invocation?.masked || (!stepSucceeded && !isLastToRun) ? null : stepSucceeded;
  const passedByExitCode = code === null ? passedByStepStatus : code === 0;

  if (passedByExitCode === true) {
    // With its own exit code of 0, a check passed whatever its logs say, unless they are a runner's own verdict.
    const isOverruled =
      call.kind !== 'run' &&
      shown.includes(call.kind) &&
      (!counts || counts.failed > 0 || call.kind !== 'test') &&
      !/Flakes: [1-9]/.test(output);
    return result(isOverruled ? false : tests === 'none' ? 'empty' : true);
  }
  const hasFailed = showsFailure || passedByExitCode === false;
  if (!shown.some((kind) => kind === 'test' || kind === 'build') && !counts?.passed && neverStarted(output))
    return result('not_started');
  const isFailureVisible = wouldShowFailure(invocations, call.at, given);
  if (tests === 'none' && shown.length === 0) return result(isFiltered && !counts ? 'hidden' : 'empty');
  if (hasFailed || stepSucceeded === false) {
    const isBlamed = hasFailed && shared.blamed === call.kind;
    const onlyLogsErrors =
      passedByExitCode === null &&
      tests === 'passed' &&
      !shown.includes('test') &&
      counts !== null &&
      !hasRunnerFailed &&
      shown.every((kind) => kind === 'run');
    if (isBlamed && !onlyLogsErrors) {
      const couldNotStart = call.kind !== 'run' && lacksService(output) && !somePassed(output);
      return result(couldNotStart ? 'not_started' : false);
    }
    if (tests !== 'passed') {
      const chainContinued =
        !invocation?.piped && invocations[call.at + 1]?.follows === '&&' && shared.lastShownAt > call.at;
      if (chainContinued) return result(true);
      const hidesFailure =
        !hasFailed && !invocation?.masked && call === calls[0] && calls.at(-1)?.at === invocations.length - 1;
      return result(hidesFailure ? false : 'hidden');
    }
  }
  if (call.kind === 'test' && isFailureVisible && tests === null && showsOnlyFailures(invocations, call.at))
    return result(true);
  if (call.kind === 'test' && !isFiltered && endsBeforeSummary(output, counts)) return result('unfinished');
  if (call.kind === 'test')
    return result((tests === 'passed' && (isFailureVisible || hasFinalSummary(output))) || 'hidden');
  // Compilers and linters pass in silence.
  const isOutputInLog = invocation !== undefined && !invocation.inBackground && invocation.writes.length === 0;
  const isRecorded = !step.lacksStatus || step.outputLength > 0 || step.endLine !== step.line;
  return result((isFailureVisible && isOutputInLog && isRecorded) || 'hidden');
}

/** `| tail` lets a red test run end well. */
export function stepOrCheckFailed(step: TaskStep): boolean {
  return step.status === 'failed' || hasFailedCheck(step);
}

export function hasFailedCheck(step: TaskStep): boolean {
  return step.checks.some((check) => check.passed === false);
}
