import type { Invocation } from '../session/invocation.ts';
import type { Step } from '../session/session.ts';
import { runsNothing } from './check-commands.ts';
import {
  breaksOff,
  failuresShown,
  isUnfinished,
  lacksService,
  neverStarted,
  runnerFailed,
  showsWholeVerdict,
  somePassed,
  testCounts,
  testsShown,
} from './check-output.ts';
import type { CheckKind, CheckResult, NoResult, TaskStep, TestCounts } from './task.ts';

const PRINTS_TEXT = /^(?:echo|printf)$/;
const DROPS_LINES = /^(?:grep|egrep|rg|awk|sed|wc|cut|select-string|findstr)$/;
/** The exit codes of `timeout`, and of a program that a signal ended. */
const KILLED_CODES: (number | null)[] = [124, 130, 137, 143];
const KEEPS_FAILURES = /fail|error|result|✗|×|not ok/i;

/** One program of a step that is a check. */
export interface CheckCall {
  kind: CheckKind;
  /** Its position among the step's programs. */
  at: number;
}

/** What is read from an output once, for all the checks of a step that share it. A script can have thousands. */
export interface SharedOutput {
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
  tests: ReturnType<typeof testsShown>;
  hasRunnerFailed: boolean;
  isFiltered: boolean;
  blamed: CheckKind | undefined;
  /** The position of the last check of a kind whose failure shows, or -1. */
  lastShownAt: number;
}

/** The exit code that `; echo $?` printed, or that `&& echo ok` shows to have been 0. */
function echoedCode({ invocations }: Step, at: number, { nextEcho, lines }: SharedOutput): number | null {
  const [own, next] = [invocations[at], invocations[at + 1]];
  const echoAt = nextEcho[at] ?? -1;
  const text = invocations[echoAt]?.args.join(' ') ?? '';
  const isOwnCode = own?.piped ? /PIPESTATUS\[0\]/.test(text) : echoAt === at + 1 && text.includes('$?');
  if (isOwnCode && invocations[echoAt]?.follows !== '||') {
    const label = text.slice(0, text.indexOf('$')).replace(/^(?:-e |\\n)+/, '');
    // A program that was killed leaves its last line open, so a label can follow other text.
    const printed = lines
      .map((line) => (label === '' ? line : (line.split(label)[1] ?? '')))
      .findLast((rest) => /^\d{1,3}\b\D{0,20}$/.test(rest));
    return printed === undefined ? null : Number.parseInt(printed, 10);
  }
  if (own?.piped || echoAt !== at + 1 || next?.follows !== '&&' || /^\W*$|[$%\\]/.test(text)) return null;
  return lines.includes(text.trim()) ? 0 : 1;
}

/** The output without what the command itself had `echo` print. */
function withoutEchoes(output: string, invocations: Invocation[]): string {
  const echoed = invocations.flatMap(({ program, args }) =>
    PRINTS_TEXT.test(program) ? args.join(' ').split(/\\n|\n/) : [],
  );
  if (echoed.length === 0) return output;
  const own = new Set(echoed.map((line) => line.trim()));
  return output
    .split('\n')
    .filter((line) => !own.has(line.trim()))
    .join('\n');
}

/** Whether a failure would have reached the log through the pipes and redirections after this program. */
function wouldShowFailure(invocations: Invocation[], at: number, output: string): boolean {
  for (let position = at; invocations[position]?.piped; position++) {
    const filter = invocations[position + 1];
    if (!filter || filter.unparsed) return false;
    const words = filter.args.join(' ');
    const most = Number(/(?:^|-n ?|-)(\d+)/.exec(words)?.[1] ?? 10);
    if (filter.program === 'head' && output.replace(/\n$/, '').split('\n').length >= most - 1) return false;
    const isInverted = filter.args.some((arg) => /^-[a-zA-Z]{0,4}v/.test(arg));
    const counts = filter.program === 'wc' || filter.args.includes('-c') || filter.args.includes('-q');
    if (DROPS_LINES.test(filter.program) && (counts || KEEPS_FAILURES.test(words) === isInverted)) return false;
  }
  return true;
}

/** `go test ./... | grep -v ^ok` prints nothing where all is well. */
function showsOnlyFailures(invocations: Invocation[], at: number): boolean {
  const [own, filter] = [invocations[at], invocations[at + 1]];
  const runsAll = own?.program === 'go' && own.piped && !own.args.some((arg) => /^-(?:run|skip)/.test(arg));
  return runsAll && filter?.program === 'grep' && /^-\w*v.*\bok\b/.test(filter.args.join(' '));
}

function resultOf(passed: boolean | NoResult, output: string): CheckResult {
  return typeof passed === 'boolean' ? { passed, noResult: null, output } : { passed: null, noResult: passed, output };
}

/** In `lint && test`, the output tells which of them failed. Where it does not, the first that can fail silently did. */
function blamedAmong(calls: CheckCall[], shown: CheckKind[]): CheckKind | undefined {
  const kinds = calls.map(({ kind }) => kind);
  return shown.find((kind) => kinds.includes(kind)) ?? kinds.find((kind) => kind !== 'test') ?? kinds[0];
}

export function sharedOutput(step: Step, calls: CheckCall[], given: string): SharedOutput {
  const { invocations } = step;
  const output = withoutEchoes(given, invocations);
  const counts = testCounts(output);
  const shown = failuresShown(output, counts);
  const nextEcho: number[] = [];
  for (const [at, { program }] of invocations.entries())
    if (PRINTS_TEXT.test(program)) while (nextEcho.length < at) nextEcho.push(at);
  return {
    calls,
    given,
    output,
    lines: nextEcho.length > 0 ? step.output.split('\n').map((line) => line.trim()) : [],
    nextEcho,
    counts,
    shown,
    tests: calls.some(({ kind }) => kind === 'test') ? testsShown(output, counts) : null,
    hasRunnerFailed: runnerFailed(output),
    isFiltered: invocations.some(({ program }) => DROPS_LINES.test(program)),
    blamed: blamedAmong(calls, shown),
    lastShownAt: calls.findLast(({ kind }) => shown.includes(kind))?.at ?? -1,
  };
}

/** How one of a step's checks ended. A pass needs an exit code of its own, or an output in which a failure would have shown. */
export function checkResult(step: Step, call: CheckCall, shared: SharedOutput): CheckResult {
  const { calls, given, output, counts, shown, hasRunnerFailed, isFiltered } = shared;
  const { invocations } = step;
  const invocation = invocations[call.at];
  const result = (passed: boolean | NoResult): CheckResult => resultOf(passed, output);
  const status = step.background ?? step.status;
  if (invocation && runsNothing(invocation)) return result('empty');
  if (status === 'running' || (status === 'unknown' && !step.hidesStatus)) return result('unfinished');

  const tests = call.kind === 'test' ? shared.tests : null;
  const showsFailure = shown.length > 0 || hasRunnerFailed;
  const code = echoedCode(step, call.at, shared);
  if (!showsFailure && !counts && ((step.background === null && isUnfinished(output)) || KILLED_CODES.includes(code)))
    return result('unfinished');
  const exitsWell = step.hidesStatus ? null : status === 'ok';
  const isLastToRun =
    call === calls.at(-1) && invocations.slice(call.at + 1).every(({ program }) => PRINTS_TEXT.test(program));
  const stepCode = invocation?.masked || (!exitsWell && !isLastToRun) ? null : exitsWell;
  const ownCode = code === null ? stepCode : code === 0;

  if (ownCode === true) {
    // With its own exit code of 0, a check passed whatever its logs say, unless they are a runner's own verdict.
    const isOverruled =
      call.kind !== 'run' &&
      shown.includes(call.kind) &&
      (!counts || counts.failed > 0 || call.kind !== 'test') &&
      !/Flakes: [1-9]/.test(output);
    return result(isOverruled ? false : tests === 'none' ? 'empty' : true);
  }
  const hasFailed = showsFailure || ownCode === false;
  if (!shown.some((kind) => kind === 'test' || kind === 'build') && !counts?.passed && neverStarted(output))
    return result('not_started');
  const isWhole = wouldShowFailure(invocations, call.at, given);
  if (tests === 'none' && shown.length === 0) return result(isFiltered && !counts ? 'hidden' : 'empty');
  if (hasFailed || exitsWell === false) {
    const isBlamed = hasFailed && shared.blamed === call.kind;
    const onlyLogsErrors =
      ownCode === null &&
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
      const ranOn = !invocation?.piped && invocations[call.at + 1]?.follows === '&&' && shared.lastShownAt > call.at;
      if (ranOn) return result(true);
      const hidesFailure =
        !hasFailed && !invocation?.masked && call === calls[0] && calls.at(-1)?.at === invocations.length - 1;
      return result(hidesFailure ? false : 'hidden');
    }
  }
  if (call.kind === 'test' && isWhole && tests === null && showsOnlyFailures(invocations, call.at)) return result(true);
  if (call.kind === 'test' && !isFiltered && breaksOff(output, counts)) return result('unfinished');
  if (call.kind === 'test') return result((tests === 'passed' && (isWhole || showsWholeVerdict(output))) || 'hidden');
  // Compilers and linters pass in silence.
  const isInSight = invocation !== undefined && !invocation.inBackground && invocation.writes.length === 0;
  const isRecorded = !step.hidesStatus || step.outputLength > 0 || step.endLine !== step.line;
  return result((isWhole && isInSight && isRecorded) || 'hidden');
}

/** `| tail` lets a red test run end well. */
export function wentWrong(step: TaskStep): boolean {
  return step.status === 'failed' || failsCheck(step);
}

export function failsCheck(step: TaskStep): boolean {
  return step.checks.some((check) => check.passed === false);
}
