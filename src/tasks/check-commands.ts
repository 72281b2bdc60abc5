import { lastPart } from '../base/path.ts';
import { asksForHelp, type Invocation, operandsOf } from '../session/invocation.ts';
import type { CheckKind } from './task.ts';

/** Programs that are a check whatever their arguments. */
const PROGRAMS: [CheckKind, RegExp][] = [
  [
    'test',
    /^(?:pytest|py\.test|unittest|nose2|tox|nox|jest|vitest|mocha|ava|tap|jasmine|karma|rspec|phpunit|pest|ctest|gotestsum|ginkgo|bats|busted|prove|behave|act|invoke-pester)$/,
  ],
  [
    'build',
    /^(?:tsc|tsgo|vue-tsc|gcc|g\+\+|cc|c\+\+|clang|clang\+\+|nvcc|rustc|javac|kotlinc|swiftc|ninja|msbuild|webpack|rollup|esbuild|py_compile|compileall|pdflatex|xelatex|lualatex|latexmk)$/,
  ],
  [
    'lint',
    /^(?:eslint|oxlint|stylelint|svelte-check|golangci-lint|staticcheck|mypy|pyright|basedpyright|pylint|flake8|pyflakes|rubocop|shellcheck|phpstan|swiftlint|ktlint|clang-tidy|luacheck|actionlint|pre-commit|sqlfluff|tflint)$/,
  ],
];

/** Programs whose operands name a goal, a script or a subcommand. */
const RUNNERS =
  /^(?:npm|pnpm|yarn|bun|deno|turbo|nx|lerna|make|gmake|just|task|mise|mage|rake|rails|go|cargo|mix|dotnet|mvnw?|gradlew?|sbt|swift|xcodebuild|flutter|dart|zig|stack|cabal|bazel|composer|hatch|poe|pixi|ng|vite|next|nuxt|astro|hugo|tauri|playwright|cypress|ruff|ty|biome|terraform|forge|hardhat|meson|wasm-pack|manage\.py|artisan)$/;
const OTHER_SUBCOMMANDS =
  /^(?:install|i|add|remove|uninstall|update|view|info|list|ls|why|get|doc|mod|env|new|init|clean|search|tasks|show-report|use|x)$/;
const BUILDS_BY_DEFAULT = /^(?:g?make|xcodebuild)$/;

const GOALS: [CheckKind, RegExp][] = [
  ['test', /(?:^|[:_.-])(?:tests?|specs?|e2e|nextest|coverage|cov|verify|ci|precommit|jest|vitest)(?:$|[:_.-])/i],
  ['build', /(?:^|[:_.-])(?:build|compile|type-?check|check-types|tsc|assemble\w*|package)(?:$|[:_.-])/i],
  ['lint', /(?:^|[:_.-])(?:lint|vet|clippy|credo|dialyzer|analy[sz]e|checks?|validate|eslint)(?:$|[:_.-])/i],
];
const ONLY_FORMATS = /(?:^|[:_-])(?:fmt|format|prettier|md|markdown)(?:$|[:_-])/;
const INTERPRETERS =
  /^(?:python[\d.]*|py|node|tsx|ts-node|bun|deno|ruby|perl|php|bash|sh|zsh|lua|julia|rscript|pwsh|elixir)$/;
const LOCAL_SERVER = /^(?:https?:\/\/)?(?:localhost|127\.0\.0\.1)[:/]/;

function goalKind(goal: string): CheckKind | null {
  return ONLY_FORMATS.test(goal) ? null : (GOALS.find(([, pattern]) => pattern.test(goal))?.[0] ?? null);
}

function programKind(program: string): CheckKind | null {
  return PROGRAMS.find(([, pattern]) => pattern.test(program))?.[0] ?? null;
}

function runnerKind(program: string, operands: string[]): CheckKind | null {
  const [first = ''] = operands;
  if (/^(?:go|cargo|dotnet|swift|dart|mix)$/.test(program) && first === 'run') return 'run';
  if (program === 'cargo' && first === 'check') return 'build';
  const goals = operands.filter((operand) => !operand.includes('/') && !operand.includes('=')).slice(0, 4);
  if (OTHER_SUBCOMMANDS.test(first) && !/^(?:g?make|mvnw?|gradlew?)$/.test(program)) return null;
  const kinds = goals.map((goal) => programKind(goal) ?? goalKind(goal));
  const named = kinds.find((kind) => kind !== null) ?? null;
  const buildsAll = BUILDS_BY_DEFAULT.test(program) && goals.every((goal) => /^(?:all|\d+)$/.test(goal));
  return named ?? (buildsAll ? 'build' : null);
}

/** What a program would check, going by its name and arguments. Running a file that the session changed checks it. */
export function checkKindOf(invocation: Invocation, changedFiles: ReadonlySet<string>): CheckKind | null {
  const { program, path, args } = invocation;
  if (asksForHelp(invocation) || args.some((arg) => /^--?(?:version|list|collect-only|dry-run)$/.test(arg)))
    return null;
  const operands = operandsOf(invocation);
  const known = programKind(program) ?? (RUNNERS.test(program) ? runnerKind(program, operands) : null);
  if (known) return known;
  if (/^(?:cmake|docker|docker-compose)$/.test(program)) {
    if (args.slice(0, 2).some((arg) => /^(?:--)?build$/.test(arg))) return 'build';
    return args.includes('exec') || args.includes('run') ? (args.map(programKind).find(Boolean) ?? null) : null;
  }
  if (program === 'curl') return args.some((arg) => LOCAL_SERVER.test(arg)) ? 'run' : null;
  if (program === 'run-tests') return 'test';

  if (INTERPRETERS.test(program)) {
    if (args.includes('--test')) return 'test';
    if (args[0] === '--check' || args[0] === '-n' || args[0] === '-l') return 'build';
    const inline = `${invocation.input} ${/^-[ce]$/.test(args[0] ?? '') ? args[1] : ''}`;
    if (inline.trim() !== '') return importsChangedFile(inline, changedFiles) ? 'run' : null;
    const script = lastPart(operands.find((operand) => operand !== 'run') ?? '');
    if (RUNNERS.test(script)) return runnerKind(script, operands.slice(1));
    return goalKind(script) ?? (changedFiles.has(script) ? 'run' : null);
  }
  if (!/^(?:\.{1,2}[\\/]|\w[\w-]*\/|\/tmp\/)/.test(path) && !changedFiles.has(lastPart(path))) return null;
  return goalKind(program) ?? 'run';
}

function importsChangedFile(script: string, changedFiles: ReadonlySet<string>): boolean {
  const imports = script.match(/\b(?:import|from|require)\b[^\n;]{1,200}/g) ?? [];
  const names = new Set(imports.flatMap((line) => line.split(/[^\w-]+/)));
  return [...changedFiles].some((file) => names.has(file.replace(/\.\w+$/, '')));
}
