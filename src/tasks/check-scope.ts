import { lastPathSegment } from '../base/path.ts';
import type { Invocation } from '../session/invocation.ts';
import { isWithin } from '../session/project.ts';
import { resolveShellPath } from '../session/shell.ts';
import {
  checkKindOfGoal,
  checkKindOfProgram,
  INTERPRETER_PROGRAM_REGEX,
  RUNNER_PROGRAM_REGEX,
} from './check-commands.ts';
import { parseFailures } from './check-output.ts';
import type { CheckKind, CheckScope } from './task.ts';

const LANGUAGE_PROGRAM_REGEXES = Object.entries({
  javascript:
    /^(?:npm|pnpm|yarn|bun|deno|node|tsx|turbo|nx|jest|vitest|mocha|ava|karma|jasmine|tsc|tsgo|vue-tsc|eslint|oxlint|biome|playwright|cypress|ng|vite|next)$/,
  python: /^(?:python[\d.]*|py|pytest|py\.test|unittest|tox|nox|hatch|mypy|pyright|ruff|flake8|pylint)$/,
  go: /^(?:go|gotestsum|ginkgo|golangci-lint|staticcheck)$/,
  rust: /^(?:cargo|rustc)$/,
  jvm: /^(?:mvn[wd]?|gradlew?|sbt|mill|javac|kotlinc)$/,
  ruby: /^(?:ruby|rspec|rake|rails|rubocop)$/,
  php: /^(?:php|phpunit|pest|composer|phpstan|psalm)$/,
  dotnet: /^dotnet$/,
  elixir: /^mix$/,
  swift: /^(?:swift|xcodebuild)$/,
  c: /^(?:cmake|ctest|ninja|gcc|g\+\+|clang(?:\+\+)?|meson)$/,
});
const SCRIPT_RUNNER_REGEX =
  /^(?:npm|pnpm|yarn|bun|deno|turbo|nx|lerna|g?make|just|task|mise|mage|rake|composer|hatch|poe|pixi|tox|nox|pre-commit)$/;
const TEST_FILTER_FLAG_REGEX =
  /^(?:-[ktgemR]|--?run|-only-testing|--(?:f?grep|filter|tests?-?name-?pattern|tests|example|name|plain-name|only|tags?|group|match|label-regex|tests-regex|gtest_filter)|-Dtest|-Dgroups|TESTOPTS)$/i;
const TARGET_FLAG_REGEX =
  /^(?:-p|-pl|-F|-w|--(?:package|projects?|workspace|test|bin|testsuite|testPathPatterns?)|TEST|SPEC|PKG)$/;
const EXCLUDE_FLAG_REGEX =
  /^(?:-E|-?-skip(?:-testing)?|--(?:ignore(?:-glob|-pattern)?|deselect|exclude(?:-[a-z]+)?|testPathIgnorePatterns|test-skip-pattern|grep-invert|disable|disable-error-code|extend-ignore|except|rule)|-DexcludedGroups|-A)$/;
const TEST_SUBSET_FLAG_REGEX =
  /^(?:--(?:lib|doc|bins|changed|onlyChanged|lf|last-failed|failed|stale|only-failures)|-short)$/;
const WORKING_FOLDER_FLAG_REGEX = /^(?:-C|--(?:prefix|cwd|dir|directory))$/;
const OTHER_FLAG_WITH_VALUE_REGEX =
  /^(?:-[cnjoWrIfsv]|-(?:tags|count|timeout|coverprofile|scheme|destination)|--(?:config\w*|reporters?|settings|format|tb|cov(?:-report)?|junit-?(?:xml|file)|verbosity|parallel|timeout|maxWorkers|features|manifest-path|test-dir|logger|framework|require|import|target|rootdir|pool|seed|color|build|output-format|select))$/;
const RUNNER_SUBCOMMAND_REGEX = /^(?:run|run-script|exec|t|clean|discover|install|all|run-many|affected|artisan|cmd)$/;
const WHOLE_PROJECT_TARGET_REGEX = /^(?:\.|\.\.\.|tests?|specs?|src|lib|\*\*?)?$/;
const SEPARATE_SUITE_NAME_REGEX = /(?:^|[^a-z])(e2e|integration|acceptance|browser|smoke|playwright|cypress)/i;
const EVERY_SUITE = 'all';
/** RSpec and ExUnit can select a single test by line number. */
const LINE_SELECTOR_REGEX = /\.\w+(?::\d+|\[[\d:]+\])$/;
/** In these languages, test filters also match the class or file name. */
const CLASS_FILTER_LANGUAGE_REGEX = /^(?:jvm|dotnet|php|swift|python)$/;
const NEGATED_FILTER_REGEX = /^[!~^]|\bnot\b|![=~]|\(\?!/;

interface ParsedArgs {
  operands: string[];
  options: [flag: string, value: string][];
}

function takesValue(flag: string, program: string, next: string): boolean {
  if (next.startsWith('-')) return false;
  if (flag === '--run' || flag === '--workspace') return program === (flag === '--run' ? 'go' : 'npm');
  if (/^-[sfvrc]$/.test(flag)) return flag === '-c' || /^(?:g?make|mvn[wd]?|dotnet)$/.test(program);
  if (flag === '-m' || flag === '-e') return !/^(?:mvn[wd]?|gradlew?)$/.test(program);
  return [
    TEST_FILTER_FLAG_REGEX,
    TARGET_FLAG_REGEX,
    EXCLUDE_FLAG_REGEX,
    WORKING_FOLDER_FLAG_REGEX,
    OTHER_FLAG_WITH_VALUE_REGEX,
  ].some((each) => each.test(flag));
}

function parseArgs({ program, args: given }: Invocation): ParsedArgs {
  const args = program === 'sbt' ? given.flatMap((arg) => arg.split(' ')) : given;
  const parsed: ParsedArgs = { operands: [], options: [] };
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    const [, flag, value = ''] = /^(-[\w.-]+|[A-Z_]+)[=:](.*)$/s.exec(arg) ?? [];
    if (flag) parsed.options.push([flag, value]);
    else if (!arg.startsWith('-')) parsed.operands.push(arg);
    else parsed.options.push([arg, takesValue(arg, program, args[at + 1] ?? '-') ? (args[++at] ?? '') : '']);
  }
  return parsed;
}

/** The scope field that a flag adds to, if any. The same flag can mean different things to different runners. */
function scopeFieldOfFlag(flag: string, value: string, program: string): 'targets' | 'filters' | 'excludes' | null {
  if (EXCLUDE_FLAG_REGEX.test(flag) || flag === '--invert') return 'excludes';
  if (TEST_SUBSET_FLAG_REGEX.test(flag)) return 'filters';
  if (value === '' || /^\d+$/.test(value)) return null;
  if (flag === '-p' && program !== 'cargo') return null;
  if (flag === '-e' && /^(?:tox|nox)$/.test(program)) return null;
  if (flag === '-n') return /^(?:ruby|rails|dart|flutter)$/.test(program) ? 'filters' : null;
  if (TARGET_FLAG_REGEX.test(flag) || (flag === '--filter' && /^(?:pnpm|turbo)$/.test(program))) return 'targets';
  if (!TEST_FILTER_FLAG_REGEX.test(flag)) return null;
  return NEGATED_FILTER_REGEX.test(value) ? 'excludes' : 'filters';
}

function findSuiteName(words: string): string | null {
  return (
    SEPARATE_SUITE_NAME_REGEX.exec(words)?.[1]
      ?.toLowerCase()
      .replace(/playwright|cypress|browser/, 'e2e') ?? null
  );
}

/** `folder` is where the program ran. `locate` makes a path relative to the project. */
export function parseCheckScope(invocation: Invocation, folder: string, locate: (path: string) => string): CheckScope {
  const { program } = invocation;
  const { operands, options } = parseArgs(invocation);
  const isLauncher = RUNNER_PROGRAM_REGEX.test(program) || INTERPRETER_PROGRAM_REGEX.test(program);
  const goalAt = isLauncher
    ? operands.findIndex((word) => checkKindOfGoal(lastPathSegment(word)) || checkKindOfProgram(lastPathSegment(word)))
    : -1;
  const goal = isLauncher ? (operands[goalAt] ?? '') : program;
  const folderOption = options.find(([flag]) => WORKING_FOLDER_FLAG_REGEX.test(flag))?.[1];
  const scope: CheckScope = {
    tool: checkKindOfProgram(lastPathSegment(goal))
      ? lastPathSegment(goal)
      : SCRIPT_RUNNER_REGEX.test(program) || !RUNNER_PROGRAM_REGEX.test(program)
        ? null
        : `${program} ${goal}`,
    language: LANGUAGE_PROGRAM_REGEXES.find(([, programs]) => programs.test(program))?.[0] ?? null,
    folder: locate(folderOption ? resolveShellPath(folder, folderOption) : folder),
    targets: [],
    filters: [],
    excludes: [],
    suite: findSuiteName(`${program} ${goal}`),
    namedSuite: /[:_-](?:ci|all|full)$/.test(goal)
      ? EVERY_SUITE
      : findSuiteName([program, ...invocation.args].join(' ')),
    runsEverything: SCRIPT_RUNNER_REGEX.test(program) && /^(?:checks?|ci|verify|validate|precommit)$/.test(goal),
  };
  // `test:unit` and `:app:test` run a subset of `test`, and `node a.test.js` runs only that file.
  const part = goal
    .replace(/(?:^|[:_-])(?:tests?|all|ci|cov\w*|run|once|full|lint|fix|build|check)\b/g, '')
    .replace(/^:/, '');
  if (/[._-](?:test|spec)\.\w+$|(?:^|\/)test_\w+\.\w+$/.test(goal)) scope.targets.push(goal);
  else if (
    isLauncher &&
    part !== goal &&
    /[:-]/.test(goal) &&
    part !== '' &&
    !/[./]/.test(part) &&
    checkKindOfGoal(part) === null &&
    !scope.suite
  )
    scope.targets.push(part);
  const isGoal = (word: string): boolean =>
    RUNNER_SUBCOMMAND_REGEX.test(word) ||
    (isLauncher && /^\w+$/.test(word) && checkKindOfGoal(word) !== null && !word.includes('_'));
  scope.targets.push(...operands.filter((word, at) => at > goalAt && !isGoal(word) && !/^\d+$/.test(word)));
  for (const [flag, value] of options) {
    const role = scopeFieldOfFlag(flag, value, program);
    if (role) scope[role].push(value || flag);
  }
  scope.targets = scope.targets
    .map((target) =>
      (/^(?:[a-z]:)?\//i.test(target) ? locate(target) : target).replace(/^\.\/|\/(?:\.\.\.|\*\*.*)?$/g, ''),
    )
    .filter((target) => !WHOLE_PROJECT_TARGET_REGEX.test(target) && !target.endsWith('.sln'));
  scope.filters.push(...scope.targets.filter((target) => LINE_SELECTOR_REGEX.test(target)));
  return scope;
}

/** The folder that a check covers. A runner started in a build or test folder checks the parent project. */
function checkedFolder({ folder }: CheckScope): string {
  return folder.replace(/(?:^|\/)(?:tests?|specs?|build[\w-]*|cmake-build\w*|out)$/, '') || '.';
}

function targetContains(outer: string, inner: string): boolean {
  return (
    outer === '.' || isWithin(inner, outer) || ['.', '::', ':', '#'].some((mark) => inner.startsWith(outer + mark))
  );
}

function targetPaths(scope: CheckScope): string[] {
  const folder = checkedFolder(scope);
  return scope.targets.length > 0 ? scope.targets.map((target) => resolveShellPath(scope.folder, target)) : [folder];
}

interface ScopedCheck {
  kind: CheckKind;
  scope: CheckScope;
}

const COMPILED_LANGUAGE_REGEX = /^(?:go|rust|jvm|dotnet|elixir|swift|c)$/;

/** Whether the passing check could detect the kind of problem that the failing check found. */
export function couldDetectSameFailure(passing: ScopedCheck, failing: ScopedCheck, isCompileError: boolean): boolean {
  const [passingScope, failingScope] = [passing.scope, failing.scope];
  if (
    passing.kind === 'run' ||
    (passingScope.language && failingScope.language && passingScope.language !== failingScope.language)
  )
    return false;
  if (passingScope.excludes.some((exclude) => !failingScope.excludes.includes(exclude))) return false;
  if (passingScope.runsEverything) return failingScope.suite === null;
  // Tests cannot pass on code that does not compile.
  if (
    failing.kind !== 'test' &&
    isCompileError &&
    COMPILED_LANGUAGE_REGEX.test(failingScope.language ?? passingScope.language ?? 'c')
  )
    return true;
  if (passing.kind !== failing.kind) return false;
  const runsSuite = (scope: CheckScope, suite: string | null): boolean =>
    suite === null || scope.namedSuite === suite || scope.namedSuite === EVERY_SUITE;
  if (failing.kind === 'test')
    return (
      runsSuite(passingScope, failingScope.suite) &&
      (passingScope.suite === null || passingScope.suite === failingScope.namedSuite)
    );
  return passingScope.tool === null || failingScope.tool === null || passingScope.tool === failingScope.tool;
}

/** Whether `wide` runs everything that `narrow` does. */
export function selectsAllOf(wide: CheckScope, narrow: CheckScope): boolean {
  const outer = targetPaths(wide);
  return (
    wide.filters.every((filter) =>
      narrow.filters.some(
        (other) => other === filter || other.split('|').every((choice) => filterMatches(filter, choice)),
      ),
    ) && targetPaths(narrow).every((path) => outer.some((each) => targetContains(each, path)))
  );
}

function selectorNameParts(selector: string): string[] {
  const name = (selector.split(/::|#/)[0] ?? '').replace(
    /\.(?:[cm]?[jt]sx?|py|rb|exs?|go|rs|php|java|kt|dart|csproj)(?::\d+)?$/,
    '',
  );
  return [...lastPathSegment(name).split('.'), ...selector.split(/::|#/).slice(1)].filter((part) => /\w/.test(part));
}

function selectorMatches(selector: string, failure: string): boolean {
  const words = new Set(failure.split(/[^\w-]+/));
  return selectorNameParts(selector.replace(/[*$^]/g, '')).every((part) => words.has(part));
}

function filterMatches(filter: string, failure: string): boolean {
  const text = failure.toLowerCase();
  const choices = filter.toLowerCase().split(/\||,| or /);
  return choices.some((choice) => {
    const words = choice.replace(/^\w+[~=]/, '').match(/\w+/g) ?? [];
    return words.length > 0 && words.every((word) => text.includes(word));
  });
}

/** Whether the narrower passing runs together select every file, or every test, that failed. */
export function selectsAllFailures(passingScopes: CheckScope[], failing: CheckScope, output: string): boolean {
  const failures = parseFailures(output);
  const near = passingScopes.filter((passing) => targetContains(checkedFolder(failing), checkedFolder(passing)));
  const selectors = (passing: CheckScope): string[] =>
    passing.targets.length > 0 || passing.folder === failing.folder ? passing.targets : [passing.folder];
  const hasFile = (passing: CheckScope, file: string): boolean =>
    passing.filters.length === 0
      ? selectors(passing).some((target) => selectorMatches(target, file))
      : CLASS_FILTER_LANGUAGE_REGEX.test(passing.language ?? '') &&
        passing.filters.every((filter) => filterMatches(filter, file));
  const hasTest = (passing: CheckScope, name: string): boolean => {
    if (passing.filters.length > 0) return passing.filters.every((filter) => filterMatches(filter, name));
    // cargo takes part of a test name where other runners take a path.
    const isPattern = (target: string): boolean => passing.language === 'rust' && filterMatches(target, name);
    return selectors(passing).some(
      (target) =>
        isPattern(target) ||
        ((!target.includes('/') || target.includes('::') || failures.files.length === 0) &&
          selectorMatches(target, name)),
    );
  };
  const lines = new Set(
    near.flatMap(({ filters }) =>
      filters.filter((filter) => LINE_SELECTOR_REGEX.test(filter) && output.includes(filter)),
    ),
  );
  return (
    (lines.size > 0 && lines.size >= failures.names.length) ||
    (failures.files.length > 0 && failures.files.every((file) => near.some((passing) => hasFile(passing, file)))) ||
    (failures.names.length > 0 && failures.names.every((name) => near.some((passing) => hasTest(passing, name))))
  );
}

/** Whether the check may cover any of these files. A check in another package does not. */
export function coversAnyPath(scope: CheckScope, paths: string[]): boolean {
  const folder = checkedFolder(scope);
  if (/^(?:[/~$]|\.\.|[a-z]:)|(?:^|\/)(?:e2e|tests?|examples?|scripts?|tmp)(?:\/|$)/i.test(folder)) return true;
  return paths.some((path) => targetContains(folder, path) || /^[/(]/.test(path) || !path.includes('/'));
}
