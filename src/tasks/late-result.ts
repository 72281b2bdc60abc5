import { withoutLineNumbers } from '../base/excerpt.ts';
import { lastPathSegment } from '../base/path.ts';
import type { Step } from '../session/session.ts';
import { detectPassedOrNoTests, parseTestCounts } from './check-output.ts';
import { inferCheckResult, parseCheckOutput } from './checks.ts';
import type { Check, CheckResult } from './task.ts';

const PROCESS_WAIT_TOOL_REGEX =
  /(?:^|_)(?:wait|process|stdin|read_bash)$|(?:bash|task|shell|command)_?(?:output|status)/i;

/** A check whose result may appear in a later step. */
export interface CheckAwaitingResult {
  check: Check;
  /** The name of the file that its output was written to. */
  log: string | null;
}

export function toPendingCheck(check: Check, output: string): CheckAwaitingResult | null {
  if (check.noResult !== 'hidden' && check.noResult !== 'unfinished') return null;
  const log = check.invocation?.writes.find((path) => path !== '/dev/null') ?? /written to:? (\S+\w)/.exec(output)?.[1];
  return { check, log: log ? lastPathSegment(log) : null };
}

/** The check's result, if this later step waits for its process or reads its log file. */
export function findLateCheckResult({ check, log }: CheckAwaitingResult, step: Step): CheckResult | null {
  const waits =
    PROCESS_WAIT_TOOL_REGEX.test(step.tool) ||
    (step.toolKind === 'shell' && step.invocations.every(({ program }) => /^(?:sleep|wait)$/.test(program)));
  if (!waits && (log === null || !step.description.includes(log) || step.toolKind === 'edit')) return null;
  const output = withoutLineNumbers(step.output);
  if (!detectPassedOrNoTests(output, parseTestCounts(output)) && !/FAIL/.test(output)) return null;
  const readerAt = step.invocations.findIndex(({ args }) => args.some((arg) => lastPathSegment(arg) === log));
  const call = { kind: check.kind, at: Math.max(0, readerAt) };
  const result = inferCheckResult(
    { ...step, status: 'unknown', lacksStatus: true },
    call,
    parseCheckOutput(step, [call], output),
  );
  return result.noResult === 'hidden' ? null : result;
}
