import { firstChars } from '../base/excerpt.ts';
import { lastPathSegment } from '../base/path.ts';
import { asksForHelp, type Invocation, operandsOf } from '../session/invocation.ts';
import { parseShell } from '../session/shell.ts';
import type { CheckKind } from './task.ts';

/** Programs that count as a check whatever their arguments. */
const CHECK_PROGRAM_REGEXES: [CheckKind, RegExp][] = [
  [
    'test',
    /^(?:pytest|py\.test|unittest|nose2|tox|nox|jest|vitest|mocha|ava|tap|jasmine|karma|rspec|phpunit|pest|ctest|gotestsum|ginkgo|bats|busted|prove|behave|act|invoke-pester|vstest\.console|nosetests|trial|cucumber|paratest|testthat|richgo|run-tests)$/,
  ],
  [
    'build',
    /^(?:tsc|tsgo|vue-tsc|gcc|g\+\+|cc|c\+\+|clang|clang\+\+|nvcc|rustc|javac|kotlinc|swiftc|ninja|msbuild|webpack|rollup|esbuild|py_compile|compileall|pdflatex|xelatex|lualatex|latexmk|mypy|pyright|basedpyright|pyrefly|srb|ghc|scalac|elixirc|gfortran)$/,
  ],
  [
    'lint',
    /^(?:eslint|oxlint|stylelint|svelte-check|golangci-lint|staticcheck|standardrb|psalm|phpcs|detekt|hlint|cppcheck|hadolint|yamllint|pylint|flake8|pyflakes|rubocop|shellcheck|phpstan|swiftlint|ktlint|clang-tidy|luacheck|actionlint|pre-commit|sqlfluff|tflint)$/,
  ],
];

/** Programs whose operands name a goal, a script or a subcommand. */
export const RUNNER_PROGRAM_REGEX: RegExp =
  /^(?:npm|pnpm|yarn|bun|deno|turbo|nx|lerna|make|gmake|just|task|mise|mage|rake|rails|go|cargo|mix|dotnet|mvn[wd]?|gradlew?|sbt|mill|lein|rebar3|dune|gleam|ant|django-admin|setup\.py|swift|xcodebuild|flutter|dart|zig|stack|cabal|bazel|bazelisk|buck2|pants|moon|melos|nimble|crystal|scala-cli|spago|xmake|fastlane|tuist|dbt|composer|hatch|poe|pixi|ng|vite|next|nuxt|astro|hugo|tauri|playwright|cypress|ruff|ty|biome|terraform|forge|hardhat|meson|wasm-pack|manage\.py|artisan)$/;
const MULTI_GOAL_RUNNER_REGEX = /^(?:g?make|mvn[wd]?|gradlew?|sbt|turbo|nx|just|task|rake)$/;
const NON_CHECK_SUBCOMMAND_REGEX =
  /^(?:install|i|add|remove|uninstall|update|view|info|list|ls|why|get|doc|mod|env|new|init|clean|search|tasks|show-report|use|x)$/;
const DEFAULT_BUILD_PROGRAM_REGEX = /^(?:g?make|xcodebuild)$/;
/** These build goals also run the tests. */
const BUILD_AND_TEST_COMMAND_REGEX =
  /^(?:mvn[wd]? (?:package|install)|gradlew? (?:\S*:)?(?:build|check)|g?make check)$/;

const CHECK_GOAL_REGEXES: [CheckKind, RegExp][] = [
  [
    'test',
    /(?:^|[:_.-])(?:(?:run)?tests?|specs?|e2e|nextest|coverage|cov|verify|ci|precommit|jest|vitest|[ce]unit|ct|doctests?|test(?:only|quick|\w+unittest)|(?:integration|unit)tests?)(?:$|[:_.-])/i,
  ],
  ['build', /(?:^|[:_.-])(?:build|compile\w*|type-?check|check-types|tsc|assemble\w*|package)(?:$|[:_.-])/i],
  [
    'lint',
    /(?:^|[:_.-])(?:lint|vet|clippy|credo|dialyzer|analy[sz]e|checks?|validate|eslint|detekt|ktlintcheck|checkstyle\w*)(?:$|[:_.-])/i,
  ],
];
const FORMATTING_GOAL_REGEX = /(?:^|[:_-])(?:fmt|format|prettier|md|markdown)(?:$|[:_-])/;
export const INTERPRETER_PROGRAM_REGEX: RegExp =
  /^(?:python[\d.]*|py|node|tsx|ts-node|bun|deno|ruby|perl|php|bash|sh|zsh|lua|julia|rscript|pwsh|powershell|elixir)$/;
const LOCALHOST_URL_REGEX = /^(?:https?:\/\/)?(?:localhost|127\.0\.0\.1)[:/]/;

export function checkKindOfGoal(goal: string): CheckKind | null {
  return FORMATTING_GOAL_REGEX.test(goal)
    ? null
    : (CHECK_GOAL_REGEXES.find(([, pattern]) => pattern.test(goal))?.[0] ?? null);
}

export function checkKindOfProgram(program: string): CheckKind | null {
  return CHECK_PROGRAM_REGEXES.find(([, pattern]) => pattern.test(program))?.[0] ?? null;
}

function checkKindOfRunner(program: string, operands: string[]): CheckKind | null {
  const [first = ''] = operands;
  if (/^(?:go|cargo|dotnet|swift|dart|mix)$/.test(program) && first === 'run') return 'run';
  if (program === 'cargo' && first === 'check') return 'build';
  if (/^(?:npm|cargo|pnpm)$/.test(program) && first === 't') return 'test';
  if (/^(?:npm|composer)$/.test(program) && first === 'ci') return null;
  if (operands.some((goal) => BUILD_AND_TEST_COMMAND_REGEX.test(`${program} ${goal}`))) return 'test';
  // sbt takes a goal and its arguments as a single argument.
  const goals = (program === 'sbt' ? operands.map((operand) => lastPathSegment(operand.split(' ')[0] ?? '')) : operands)
    .filter((operand) => !operand.includes('/') && !operand.includes('='))
    .slice(0, 4);
  if (NON_CHECK_SUBCOMMAND_REGEX.test(first) && !MULTI_GOAL_RUNNER_REGEX.test(program)) return null;
  const kinds = goals.map((goal) => checkKindOfProgram(goal) ?? checkKindOfGoal(goal));
  const named =
    kinds.includes('test') && MULTI_GOAL_RUNNER_REGEX.test(program) ? 'test' : (kinds.find(Boolean) ?? null);
  const buildsAll = DEFAULT_BUILD_PROGRAM_REGEX.test(program) && goals.every((goal) => /^(?:all|\d+)$/.test(goal));
  return named ?? (buildsAll ? 'build' : null);
}

/** The names that a command could use to run code written in this session. */
export interface WrittenCodeNames {
  files: ReadonlySet<string>;
  /** The same file names without extensions, plus the names of their folders. */
  modules: ReadonlySet<string>;
}

export const NO_WRITTEN_CODE: WrittenCodeNames = { files: new Set(), modules: new Set() };

/**
 * Infers the kind of check from the program's name and arguments. Running a file that the session changed counts as a
 * check.
 */
export function checkKindOfInvocation(invocation: Invocation, written: WrittenCodeNames): CheckKind | null {
  const { program, path, args } = invocation;
  if (asksForHelp(invocation) || args.some((arg) => /^--?version$/.test(arg))) return null;
  const operands = operandsOf(invocation);
  const known =
    checkKindOfProgram(program) ?? (RUNNER_PROGRAM_REGEX.test(program) ? checkKindOfRunner(program, operands) : null);
  if (known) return known;
  if (program === 'cmake' && args.includes('--build')) return args.includes('test') ? 'test' : 'build';
  if (/^(?:docker|docker-compose|podman)$/.test(program) && args.slice(0, 2).includes('build')) return 'build';
  if (program === 'curl') return args.some((arg) => LOCALHOST_URL_REGEX.test(arg)) ? 'run' : null;

  if (INTERPRETER_PROGRAM_REGEX.test(program)) {
    if (args.includes('--test')) return 'test';
    if (args[0] === '--check' || args[0] === '-n' || args[0] === '-l') return 'build';
    const inline = extractInlineScript(invocation);
    if (inline !== '') return importsAny(inline, written.modules) ? 'run' : null;
    const script = scriptFileName(invocation);
    if (RUNNER_PROGRAM_REGEX.test(script)) return checkKindOfRunner(script, operands.slice(1));
    return checkKindOfProgram(script) ?? checkKindOfGoal(script) ?? (written.files.has(script) ? 'run' : null);
  }
  // `python -m app.cli` runs a module.
  if (invocation.launchers.endsWith(' -m ') && written.modules.has(program.split('.').at(-1) ?? '')) return 'run';
  if (!/^(?:\.{1,2}[\\/]|\w[\w-]*\/|\/tmp\/)/.test(path) && !written.files.has(lastPathSegment(path))) return null;
  return checkKindOfGoal(program) ?? 'run';
}

/** The code passed to an interpreter on its command line or stdin. */
export function extractInlineScript({ args, input }: Invocation): string {
  const at = args.findIndex((arg) => /^-[cepr]$/.test(arg));
  return `${input} ${at >= 0 && at <= 1 ? (args[at + 1] ?? '') : ''}`.trim();
}

export function scriptFileName(invocation: Invocation): string {
  const operands = operandsOf(invocation).filter((operand) => operand !== 'run');
  return lastPathSegment(operands.find((operand) => /[./]/.test(operand)) ?? operands[0] ?? '');
}

function importsAny(script: string, modules: ReadonlySet<string>): boolean {
  const imports = script.match(/\b(?:import|from|require\w*)\b[^\n;]{1,200}/g) ?? [];
  return imports.some((line) => line.split(/[^\w-]+/).some((name) => modules.has(name)));
}

const MAX_CONTAINER_ARGS = 20;
const CONTAINER_PROGRAM_REGEX =
  /^(?:docker|docker-compose|podman|kubectl|nix|nix-shell|devbox|vagrant|ddev|lando|sail|direnv)$/;

/** Returns the check that runs inside a container or development shell, as if it had been run directly. */
export function unwrapContainer(invocation: Invocation): Invocation {
  const { program, args } = invocation;
  if (!CONTAINER_PROGRAM_REGEX.test(program)) return invocation;
  const from = program === 'sail' ? 0 : args.findIndex((arg) => /^(?:exec|run|develop|--run|--command)$/.test(arg)) + 1;
  if (from === 0 && program !== 'sail') return invocation;
  const shellAt = args.findIndex((arg) => /^(?:-l?c|--run)$/.test(arg));
  const inShell = shellAt < 0 ? [] : parseShell(args[shellAt + 1] ?? '');
  const direct = args.slice(from, from + MAX_CONTAINER_ARGS).map((word, at) => ({
    program: lastPathSegment(word),
    path: word.includes(':') ? '' : word,
    args: args.slice(from + at + 1),
  }));
  const inner = [...inShell, ...direct]
    .map(({ program, path, args }) => ({ ...invocation, program, path, args }))
    .find((each) => (checkKindOfInvocation(each, NO_WRITTEN_CODE) ?? 'run') !== 'run');
  return inner ?? invocation;
}

const LIST_OR_DRY_RUN_FLAG_REGEX =
  /^(?:--?list(?:-?tests?|-suites|-groups|-files)?(?:=.*)?|--collect-?only|--co|--dry-?run|--no-run|--show-only.*|--setup-(?:plan|only)|--fixtures|--notest|--showConfig|--gtest_list_tests|--no-run-tests|-count=0|build-for-testing|test-compile)$/i;
const SKIP_TESTS_FLAG_REGEX =
  /(?:^| )(?:-D(?:skipTests|maven\.test\.skip(?:\.exec)?)(?:=true)?|(?:-x|--exclude-task) (?:\S*:)?(?:test|check))(?= |$)/;
const LIST_OR_DRY_RUN_COMMAND_REGEX =
  /^(?:go test(?: .*)? -c|ctest(?: .*)? -N|g?make(?: .*)? -n|gradlew?(?: .*)? -m|dotnet test(?: .*)? -t|(?:vitest|cargo nextest|swift test) list|swift test -l|tox -l)(?: |$)/;

/** True if the command only lists or compiles the tests, or skips them. */
export function runsNoTests({ program, args }: Invocation): boolean {
  const line = firstChars([program, ...args].join(' '), 500);
  return (
    args.some((arg) => LIST_OR_DRY_RUN_FLAG_REGEX.test(arg)) ||
    SKIP_TESTS_FLAG_REGEX.test(line) ||
    LIST_OR_DRY_RUN_COMMAND_REGEX.test(line)
  );
}

export function onlyCompiles({ program, args }: Invocation): boolean {
  return (
    SKIP_TESTS_FLAG_REGEX.test(args.join(' ')) || args.includes('--no-run') || (program === 'go' && args.includes('-c'))
  );
}

/** True if the command runs the output of an earlier build, which may be out of date. */
export function usesEarlierBuild({ program, args }: Invocation): boolean {
  return (
    program === 'ctest' ||
    args.some((arg) => /^(?:--no-build|--skip-build|test-without-building|surefire:test)$/.test(arg))
  );
}
