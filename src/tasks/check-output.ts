import { firstChars, isMiddleTruncated } from '../base/excerpt.ts';
import { findAllMatches, matchAt } from '../base/matches.ts';
import type { CheckKind, FailedFilesAndTests, TestCounts } from './task.ts';

const MAX_LINE_LENGTH = 300;
/** The prefixes that turbo, pnpm, compose, Maven and sbt add to each line of a runner's output. */
const RUNNER_LINE_PREFIX_REGEX =
  /^\s*(?:\[[\w@/:. -]{1,60}\] |[\w@/.-]{1,60}[: ](?:test|lint|build)[\w:-]{0,20}: |[\w.-]{1,60} +\| (?!\d+ (?:passed|failed)))?\s*/;
const SUMMARY_PREFIX_REGEX =
  /^(?:[=#ℹ✓✔✗✖]+ |Tests?:? +(?=\d+ [a-z])|test result: \w+\. |(?:ok|FAILED) \| |(?:Passed|Failed|Skipped)! +- |(?:Passed|Failed|Error): (?=Total)|(?:DONE|Executed|Ran|Test run with|Results?:|Test summary:) |(?:OK|FAILED) \(|Summary \[[^\]]{1,20}\] +|\d+% tests passed, |\[ +(?:PASSED|FAILED) +\] |Tests: (?=[a-z])|Tests (?=Passed: ))?/;
const COUNT_LABEL_REGEXES = {
  passed: /^(?:pass(?:ed|ing)?|succeeded|successful)$/,
  failed: /^(?:fail(?:ed|ing|ures?)?|errors?|errored|invalid)$/,
  skipped: /^(?:skip(?:ped|s)?|pending|ignored|excluded|todo|xfailed|incomplete|expected failures)$/,
  total: /^(?:(?:doc)?tests?(?: run| completed)?|total(?: tests)?|examples?|runs|specs?|propert(?:y|ies))$/,
};
const COUNT_LABEL_REGEX_SOURCE =
  '(pass(?:ed|ing)?|succeeded|successful|expected failures|fail(?:ed|ing|ures?)?|errors?|errored|invalid|skip(?:ped|s)?|pending|ignored|excluded|deselected|todo|xfailed|incomplete|(?:doc)?tests?(?: run| completed)?|total(?: tests)?|examples?|runs|specs?|propert(?:y|ies))';
const LABELLED_COUNT_REGEX = new RegExp(
  `(?<![\\w.])(\\d{1,7}) (?:tests? (?=pass|fail|skip))?${COUNT_LABEL_REGEX_SOURCE}\\b|\\b${COUNT_LABEL_REGEX_SOURCE}(?:: *|=| )(\\d{1,7})\\b`,
  'gi',
);
const LEADING_COUNT_REGEX = new RegExp(LABELLED_COUNT_REGEX, 'iy');
const TEXT_AFTER_COUNT_REGEX = /^(?:$|[,;.:)]| [|(]| {2}| (?:in|out of|across|passed|failed) )/;
const DART_SUMMARY_REGEX = /\+(\d+)(?: ~(\d+))?(?: -(\d+))?: (?:All tests|Some tests failed)/;

function splitLines(output: string): string[] {
  return output.split(/[\r\n]+/);
}

function withoutRunnerPrefix(line: string): string {
  return firstChars(line, MAX_LINE_LENGTH).replace(RUNNER_LINE_PREFIX_REGEX, '').trimEnd();
}

type SummaryLineCounts = Partial<Record<keyof typeof COUNT_LABEL_REGEXES, number>>;

/** Reads the counts in one line. It must start like a summary, so that test names and log lines do not match. */
function parseSummaryLine(line: string): SummaryLineCounts | null {
  const dart = DART_SUMMARY_REGEX.exec(line);
  if (dart) return { passed: Number(dart[1]), skipped: Number(dart[2] ?? 0), failed: Number(dart[3] ?? 0) };
  // ExUnit shows excluded tests in brackets and leaves them out of its total.
  const rest = line.replace(SUMMARY_PREFIX_REGEX, '').replace(/\(\d+ excluded\)/, '');
  const first = matchAt(LEADING_COUNT_REGEX, rest, 0);
  if (!first || !TEXT_AFTER_COUNT_REGEX.test(rest.slice(first[0].length))) return null;
  const counts = findAllMatches(LABELLED_COUNT_REGEX, rest);
  const lineCounts: SummaryLineCounts = {};
  for (const [, before, after, label = after ?? '', number = before] of counts) {
    const key = (Object.keys(COUNT_LABEL_REGEXES) as (keyof SummaryLineCounts)[]).find((each) =>
      COUNT_LABEL_REGEXES[each].test(label.toLowerCase()),
    );
    if (key) lineCounts[key] = (lineCounts[key] ?? 0) + Number(number);
  }
  if (/^\[ +FAILED/.test(line)) return { failed: lineCounts.total };
  // Compilers also print error counts.
  const isCompilerSummary = counts.every(([text]) => /error/i.test(text)) && !/ in \d+\.\d+s|^FAILED/.test(line);
  // `ls -l` also prints a total.
  const isBareTotal = counts.length === 1 && lineCounts.total !== undefined && rest === line;
  if (isCompilerSummary || isBareTotal) return null;
  const outOf = / out of (\d+)/.exec(rest)?.[1];
  return outOf ? { ...lineCounts, total: Number(outOf) } : lineCounts;
}

/** Adds up the counts in a test runner's summary lines. Returns null if there are none. */
export function parseTestCounts(output: string): TestCounts | null {
  const summaries = splitLines(output)
    .filter((line) => /\d/.test(line))
    .map((line) => parseSummaryLine(withoutRunnerPrefix(line)))
    .filter((lineCounts) => lineCounts !== null);
  if (summaries.length === 0) return null;
  const sum = (key: keyof SummaryLineCounts): number =>
    summaries.reduce((all, lineCounts) => all + (lineCounts[key] ?? 0), 0);
  const [failed, skipped] = [sum('failed'), sum('skipped') + (output.match(/\*\*\*(?:Skipped|Not Run)/g)?.length ?? 0)];
  const statesPassed = summaries.some((lineCounts) => lineCounts.passed !== undefined);
  return { passed: statesPassed ? sum('passed') : Math.max(0, sum('total') - failed - skipped), failed, skipped };
}

/** What test runners and compilers print on failure. This is needed because `| tail` hides the exit code. */
const FAILURE_OUTPUT_REGEXES: Record<CheckKind, RegExp> = {
  test: /^[ \t]*(?:--- FAIL|=== FAIL|FAIL(?:ED|URES!)?\b|ERRORS!|not ok \d|\(fail\) |Failed examples:|ERROR: \w+ \()|\] (?:--- )?FAIL\b|test result: FAILED|^(?:Test Suites:| Test Files) +\d+ failed|Some tests failed|error: test failed|\*\*\* (?:\d+ TESTS? )?FAILED|\*\* TEST FAILED|^\S.{0,200} > .{1,200} FAILED$|DO \*NOT\* COMMIT|errors? occurred outside of examples|"Action":"fail"|^g?make\S{0,5}: \[.{0,80}(?:test|check)\w*\] Error \d+ \(ignored\)/m,
  build:
    /\berror (?:TS|CS|MSB)\d|\berror\[E\d|^error: could not compile|:\d+(?::\d+)?: (?:fatal )?error\b|^\S{1,200}\.go:\d+:\d+: |\[(?:build|setup) failed\]|BUILD FAIL|Build (?:failed|FAILED)|Failed to compile|Compilation (?:failed|error|failure)|COMPILATION ERROR|^e: \S+\.kt|^g?make(?:\[\d+\])?: \*\*\* (?!No rule to make target .[\w-]{1,40}.\.|No targets)|^ninja: build stopped|CompileError|undefined reference to|^Found [1-9]\d{0,5} errors? in |^[1-9]\d{0,5} errors?, \d+ warning/m,
  lint: /^[1-9]\d{0,5} issues:|\([1-9]\d{0,5} errors?,|^Found [1-9]\d{0,5} (?:errors?\b(?! \(\d+ fixed, 0)|diagnostic)|^\S{1,200}\.py:\d+:\d+: [EF]\d+|[1-9]\d{0,5} offenses? detected(?!, \d+ offenses? corrected)|\[ERROR\] Found [1-9]/m,
  run: /^Traceback \(most recent call last\)|^panic: |^(?:Syntax|Reference|Type|Assertion|Indentation)Error\b|Segmentation fault|^thread '\w+'(?: \(\d+\))? panicked|^Exception in thread/m,
};
const SCRIPT_RUNNER_ERROR_REGEX =
  /ERROR task failed|ELIFECYCLE|^npm (?:ERR!|error) (?:code|Lifecycle)|exited with code [1-9]|\bexited \([1-9]|^error: Recipe .{1,80} failed|^rake aborted!/m;

export function failureKindsIn(output: string, counts: TestCounts | null): CheckKind[] {
  const kinds = Object.keys(FAILURE_OUTPUT_REGEXES) as CheckKind[];
  return kinds.filter(
    (kind) => (kind === 'test' && (counts?.failed ?? 0) > 0) || FAILURE_OUTPUT_REGEXES[kind].test(output),
  );
}

export function showsScriptRunnerError(output: string): boolean {
  return SCRIPT_RUNNER_ERROR_REGEX.test(output);
}

const UNCOUNTED_PASS_OUTPUT_REGEX =
  /^(?:\S{1,60} )?ok {1,4}\t?\S{1,200}\s+(?:\(cached\)|[\d.]+s)(?!.{0,80}no tests to run)|All tests passed|^OK(?: \(|$)|^PASS\b|^PASSED \S|^ok \d+ |\*\* TEST SUCCEEDED|BUILD SUCCESS|congratulations :\)|tests finished: \d+ passed|Go test: [1-9]\d* passed/m;
const PASSED_TEST_LINE_REGEX = /::\S{1,200} PASSED\b|^\s*--- PASS/m;
const NO_TESTS_RAN_OUTPUT_REGEX =
  /no tests? (?:to run|files|ran|specified|(?:files |cases? |suites )?(?:were |was )?(?:found|executed|run|matched)|(?:is|are) available|matches)|No matching test cases|No projects matched|No tasks were (?:executed|run)|Nothing to be done for .(?:test|check)|make: .test. is up to date|matched 0 tests|Tests are skipped|^> Task \S*:test (?:NO-SOURCE|SKIPPED)|^> (?:exit 0|true|echo [^&;|\n]*(?:&& exit 0)?)$|^testing: warning: no tests/im;

/**
 * For a run that did not fail: 'passed' if the output shows passing tests, 'none' if it shows that none ran, or else
 * null.
 */
export function detectPassedOrNoTests(output: string, counts: TestCounts | null): 'passed' | 'none' | null {
  // One package may have no tests while another's tests pass in the truncated part of a long output.
  const isCut = isMiddleTruncated(output) || /\d (?:lines|characters|tokens) truncated/.test(output);
  const none = isCut && /no test(?:s to run| files)|test result:/.test(output) ? null : 'none';
  if (counts) return counts.passed > 0 ? 'passed' : none;
  if (/^\s*--- SKIP/m.test(output) && !/^\s*--- PASS/m.test(output)) return 'none';
  if (NO_TESTS_RAN_OUTPUT_REGEX.test(output))
    return /^ok {1,4}\t?\S+\s+\S+(?!.*no tests to run)(?:\s|$)/m.test(output) ? 'passed' : none;
  return UNCOUNTED_PASS_OUTPUT_REGEX.test(output) || PASSED_TEST_LINE_REGEX.test(output) ? 'passed' : null;
}

/** True if individual tests passed but the runner never printed its summary. */
export function endsBeforeSummary(output: string, counts: TestCounts | null): boolean {
  return !counts && PASSED_TEST_LINE_REGEX.test(output) && !UNCOUNTED_PASS_OUTPUT_REGEX.test(output);
}

/** A final summary line. It would mention any failures, so it proves a pass even without the rest of the output. */
const FINAL_SUMMARY_REGEX =
  /^(?!test result).{0,200}\d passed.{0,80} in \d|Tests:? +\d.{0,80}(?:total|\(\d+)|\d (?:examples?|tests?|assertions), (?:with )?0 failures|^OK(?: \(|$)|BUILD SUCCESS|Passed! +-|^Tests Passed: \d+, Failed: 0|100% tests passed|All tests passed|^(?:#|ℹ) fail 0|^ok \| /m;

export function hasFinalSummary(output: string): boolean {
  return FINAL_SUMMARY_REGEX.test(output);
}

const COULD_NOT_START_ERROR_REGEX =
  /command not found|: not found$|Missing script|Script not found|RECURSIVE_RUN_NO_SCRIPT|No module named '?(?:pytest|mypy|ruff|flake8|nose)|cd: .{0,200}no such file|no task .{1,80} found|No rule to make target|did not match any packages|unrecognized (?:subcommand|arguments|option)|unknown (?:option|flag|command)|could not find .Cargo\.toml|file or directory not found|can't open file|^\S{0,100}: .{0,200}: (?:Permission denied|No such file or directory)$|go\.mod file not found|does not contain main module|Could not locate Gemfile|Bundler::GemNotFound|Could not resolve (?:dependencies|all)|Unchecked dependencies|^usage: /im;
const MISSING_SERVICE_ERROR_REGEX =
  /ECONNREFUSED|[Cc]onnection refused|could not connect to|Cannot connect to the Docker daemon|Could not find a valid Docker environment|Executable doesn't exist|ENOTFOUND|EAI_AGAIN|Could not resolve host|Temporary failure in name resolution|Missing (?:required )?(?:env\w* (?:var\w*:? )?)?[A-Z]+_[A-Z_]+|[A-Z]+_[A-Z_]+ (?:environment variable )?(?:is not set|must be set)/;
const ASSERTION_ERROR_REGEX = /Assertion(?:Failed)?Error|^E +assert|expect\(|Expected:|expected:|Assertion with/m;

/** The last of these is the banner that `cmd.exe` prints when it gets no command, as with `cmd /c` in Git Bash. */
const WINDOWS_START_ERROR_REGEX =
  /is not recognized as|running scripts is\s+disabled|^ParserError:|: ParserError: |^Microsoft Windows \[Version /m;

/** PowerShell carries on after these errors, so the exit code can still be 0. */
export function showsWindowsStartError(output: string): boolean {
  return WINDOWS_START_ERROR_REGEX.test(output);
}

export function showsCouldNotStart(output: string): boolean {
  return COULD_NOT_START_ERROR_REGEX.test(output) || showsWindowsStartError(output);
}

/** True if the failure comes from a missing database, browser or network rather than from the code. */
export function showsMissingService(output: string): boolean {
  return MISSING_SERVICE_ERROR_REGEX.test(output) && !ASSERTION_ERROR_REGEX.test(output);
}

/** True if the output reports a missing service at least once for each failed test. */
export function failsOnlyOnMissingService(output: string): boolean {
  const failed = Math.max(parseTestCounts(output)?.failed ?? 0, parseFailures(output).names.length);
  return (
    showsMissingService(output) &&
    output.split('\n').filter((line) => MISSING_SERVICE_ERROR_REGEX.test(line)).length >= failed
  );
}

const MISSING_MODULE_ERROR_REGEX =
  /ModuleNotFoundError|No module named|_FailedTest|fixture '\w+' not found|Cannot find module|cannot load such file/;

/** True if a module or fixture is missing and no assertion failed. The change may or may not be the cause. */
export function showsMissingModule(output: string): boolean {
  return MISSING_MODULE_ERROR_REGEX.test(output) && !ASSERTION_ERROR_REGEX.test(output);
}

export function someTestsPassed(output: string): boolean {
  return (parseTestCounts(output)?.passed ?? 0) > 0 || /^ok\b/m.test(output);
}

export function showsRunningOrTimedOut(output: string): boolean {
  return /^(?:Command|Process|Script) (?:is )?(?:still )?running|Command timed out|timed out and has been killed/im.test(
    firstChars(output, 300),
  );
}

const FILE_PATH_REGEX_SOURCE = String.raw`([\w@./\\-]{1,200}\.[a-z]{1,6})`;
const FAILED_FILE_REGEXES = [
  /^(?:FAIL|❯) +(?:\|\S+\| +)?(\S*[./]\S*)/,
  /^FAIL\t(\S+)/,
  new RegExp(`^(?:FAILED|ERROR|rspec) ${FILE_PATH_REGEX_SOURCE}(?:::| |:\\d|$)`),
  new RegExp(
    `^${FILE_PATH_REGEX_SOURCE}(?:\\(\\d+,\\d+\\): error|:\\d+(?::\\d+)?:? (?:- )?(?:error|[A-Z]\\w{0,2}:? ?\\d*\\b))`,
  ),
  /to rerun pass `([^`]+)`/,
  /<<< (?:FAILURE|ERROR)! -+ in (\S+)/,
  /^((?:[a-z]\w*\.)+[A-Z]\w*(?:Suite|Spec|Tests?))$/,
];
const FAILURE_NAME_REGEXES = [
  /^(?:● (?!Console|Test suite failed)|[×✕✗✘✖⨯] (?!\d+ problem|failing tests)|\(fail\) |(?:---|===) FAIL: |FAIL: |not ok \d+ - |\d+\) (?!Failure:|Error:)|\[ +FAILED +\] (?!\d+ test))(.+)/,
  /^ERROR: (\w+ \(.+)/,
  /^(?:FAILED|ERROR) (\S+::\S+)/,
  /^FAIL +\S+ > (.+)/,
  /^(?:test )?(.+?) (?:\.\.\. |\*\*\* )?FAILED(?: \*\*\*| \(\S+\))?$(?<!BUILD FAILED|tests? FAILED)/,
  /^(.+?)(?: --)? +Time elapsed.{0,20}<<< (?:FAILURE|ERROR)!$/,
  /^Failed (\S+) \[/,
  /^==> X (.+?) +[\d.]+s /,
  /^(\w+#test_\w+)/,
  /^Test Case '(.+)' failed/,
  /^\d+ - (\S+) \(Failed\)/,
  /^\d\d:\d\d [-+~\d ]+: (.+) \[E\]$/,
  /^(\S+\.\w+(?:\(\d+,\d+\)|:\d+(?::\d+)?):? (?:- )?(?:error|[A-Z]+\d+).*)/,
  /^\d+:\d+ +error +(.+)/,
];
const TEST_FILE_IN_TRACE_REGEX = /[\w./-]{0,200}(?:[._-](?:test|spec)|Tests?|\/test_\w{1,80})\.[a-z]{1,5}(?=[:"(])/g;
/** Times and line numbers can differ between two runs with the same failure. */
const DURATION_OR_LINE_NUMBER_REGEX =
  /[ \t]*[([]?\d+(?:\.\d+)? ?m?s[)\]]?$|(?<=\.\w{1,6})(?:\(\d+,\d+\)|(?::\d+){1,2})/g;

export function parseFailures(output: string): FailedFilesAndTests {
  const lines = splitLines(output)
    .map(withoutRunnerPrefix)
    .filter((line) => !line.startsWith('> Task'));
  const capture = (patterns: RegExp[]): string[] => [
    ...new Set(
      lines.flatMap(
        (line) =>
          patterns
            .map((pattern) => pattern.exec(line)?.[1])
            .find(Boolean)
            ?.replace(DURATION_OR_LINE_NUMBER_REGEX, '') || [],
      ),
    ),
  ];
  const files = capture(FAILED_FILE_REGEXES);
  const traced = lines.flatMap((line) =>
    /^(?:PASS|ok|✓)/.test(line) ? [] : (line.match(TEST_FILE_IN_TRACE_REGEX) ?? []),
  );
  return { files: files.length > 0 ? files : [...new Set(traced)], names: capture(FAILURE_NAME_REGEXES) };
}

/** Whether `text` contains the failing test's title, ignoring the group or class names that runners print with it. */
export function isTestNamedIn(failure: string, text: string): boolean {
  const last = failure.split(/ [>›] |::|#/).at(-1) ?? '';
  const method = /\b(?:test|Test)\w{3,}|^\w+_\w+/.exec(last)?.[0];
  const words = last.replace(/ \(\S+\)$|:$/, '').split(' ');
  const title = method ?? words.slice(words.length > 3 ? -3 : 0).join(' ');
  return title.length >= 6 && text.includes(title);
}
