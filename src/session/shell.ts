import { posix } from 'node:path';
import { type Command, forEachChild, type ParsedScript, parse, type SyntaxNode } from 'unbash';
import { firstChars } from '../base/excerpt.ts';
import { lastPathSegment } from '../base/path.ts';
import { translateCmdScript } from './cmd-script.ts';
import type { Invocation, UnparsedCause } from './invocation.ts';
import { parsePowerShell } from './powershell.ts';
import { findWindowsScript, guessDialect, type ShellDialect, type ShellScript } from './shell-dialect.ts';
import { MAX_SCRIPT_LENGTH, truncateToLimits, withoutHereDocuments } from './shell-limits.ts';
import { unquoteWord } from './shell-word.ts';

const LAUNCHER_VALUE_FLAGS = new Map<string, string[]>([
  ['sudo', ['-u', '-g']],
  ['env', ['-u', '-C']],
  ['nice', ['-n']],
  ['timeout', ['-k', '-s']],
  ['gtimeout', ['-k', '-s']],
  ['xargs', ['-n', '-I', '-P', '-L']],
  ['npx', ['-p', '--package']],
  ['coverage run', ['--source', '--rcfile']],
  ['uv run', ['--with', '--python', '--extra', '--group', '--project', '--directory']],
  ['conda run', ['-n', '-p']],
  ['wsl', ['-d', '-u']],
  ...['time', 'nohup', 'exec', 'rtk proxy', 'rtk', 'bunx', 'uvx', 'xvfb-run', 'cross-env', 'c8', 'nyc'].map(
    launcherWithNoValueFlags,
  ),
  ...['poetry run', 'pipenv run', 'pdm run', 'bundle exec', 'pnpm exec', 'pnpm dlx', 'npm exec'].map(
    launcherWithNoValueFlags,
  ),
]);

/** These take their own options up to `--`, and the command after it. */
const DOUBLE_DASH_LAUNCHER_REGEX = /^(?:(?:doppler|op|infisical) run|mise (?:exec|x)|dotenv .*)$/;
/** Shared to save memory, because a long session has hundreds of thousands of invocations. */
const NO_FILES: readonly string[] = [];
const COMMAND_SUBSTITUTION_REGEX = /[$<>]\(|`/;
const SHELL_PROGRAMS = new Set(['sh', 'bash', 'zsh', 'dash']);
/** Each nested script is parsed again, so unlimited depth would take quadratic time. */
const MAX_SCRIPT_DEPTH = 4;
export const MAX_PATH_LENGTH = 1000;
const UNPARSED_PROGRAM = '(unparsed)';
const NO_HERE_DOCUMENTS: HereDocuments = new Map();

/** Here-document bodies, keyed by their placeholders in the script. */
type HereDocuments = ReadonlyMap<string, string>;

function launcherWithNoValueFlags(name: string): [string, string[]] {
  return [name, []];
}

function normaliseProgramName(word: string): string {
  return lastPathSegment(word)
    .toLowerCase()
    .replace(/\.(?:exe|cmd|bat|ps1)$/, '');
}

/** How many leading words belong to a launcher; 0 if the first word is the program itself. */
function countLauncherWords(words: string[]): number {
  const name = normaliseProgramName(words[0] ?? '');
  const pair = `${name} ${words[1]}`;
  if (DOUBLE_DASH_LAUNCHER_REGEX.test(pair)) return words.indexOf('--') + 1;
  if (/^rtk (?:test|lint|err|summary)$/.test(pair) && words.length > 2) return 2;
  if (/^(?:python[\d.]*|py)$/.test(name) && words[1] === '-m') return 2;
  if (name === 'py' && /^-\d/.test(words[1] ?? '') && words[2] === '-m') return 3;
  const valueOptions = LAUNCHER_VALUE_FLAGS.get(pair) ?? LAUNCHER_VALUE_FLAGS.get(name);
  if (!valueOptions) return 0;
  let length = LAUNCHER_VALUE_FLAGS.has(pair) ? 2 : 1;
  while (/^(?:-|\w+=|\d+[smh]?$)/.test(words[length] ?? '')) {
    length += valueOptions.includes(words[length] ?? '') ? 2 : 1;
  }
  return length;
}

function withoutLaunchers(words: string[]): string[] {
  let rest = words;
  for (let skip = countLauncherWords(rest); skip > 0 && skip < rest.length; skip = countLauncherWords(rest)) {
    rest = rest.slice(skip);
  }
  return rest;
}

function buildInvocation(command: Command, context: InvocationContext, bodies: HereDocuments): Invocation | null {
  if (!command.name) return null;
  const words = [command.name.value, ...command.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))];
  const writes: string[] = [];
  let input = '';
  let appends = false;
  for (const redirect of command.redirects) {
    if (redirect.type === 'HereDoc') input = bodies.get(redirect.body.text) ?? redirect.body.text;
    if (redirect.type !== 'Redirect' || !/^&?>[>|]?$/.test(redirect.operator) || !redirect.target) continue;
    const errorsOnly = redirect.descriptor?.type === 'FileDescriptor' && redirect.descriptor.value === 2;
    if (!errorsOnly) writes.push(redirect.target.value);
    appends ||= !errorsOnly && redirect.operator.endsWith('>>');
  }
  return createInvocation({ words, writes, appends, input }, context);
}

function createInvocation({ words, writes, appends, input }: CommandParts, context: InvocationContext): Invocation {
  const { outerLaunchers, piped, masked, follows, inBackground, shell, windows } = context;
  const rest = withoutLaunchers(words);
  const path = rest[0] ?? '';
  const invocation = {
    program: normaliseProgramName(path),
    path,
    args: rest.slice(1),
    launchers: words.slice(0, -rest.length).reduce((text, word) => `${text}${word} `, ''),
    outerLaunchers,
    piped,
    masked,
    follows,
    inBackground,
    folder: shell.folder,
    writes: writes.length > 0 ? writes : NO_FILES,
    appends,
    input,
  };
  return windows ? Object.assign(invocation, windows) : invocation;
}

/** The node can succeed only if all its children from this position on succeed. Undefined if no child has to. */
function findMustSucceedPosition(node: SyntaxNode, shell: ShellState): number | undefined {
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return shell.exitsOnError ? node.pos : node.commands.at(-1)?.pos;
    case 'Pipeline':
      if (node.prefixes.some(({ type }) => type === 'Negation')) return undefined;
      return shell.failsWithPipe ? node.pos : node.commands.at(-1)?.pos;
    case 'AndOr':
      return node.operators.includes('||') ? node.commands[node.operators.lastIndexOf('||') + 2]?.pos : node.pos;
    case 'Statement':
      return node.background ? undefined : node.pos;
    default:
      return ['Subshell', 'BraceGroup', 'Redirected'].includes(node.type) ? node.pos : undefined;
  }
}

/** What one command of a script can change for the later ones. */
interface ShellState {
  folder: string;
  previousFolder: string;
  exitsOnError: boolean;
  failsWithPipe: boolean;
}

type InvocationContext = Pick<Invocation, 'outerLaunchers' | 'piped' | 'masked' | 'follows' | 'inBackground'> & {
  depth: number;
  shell: ShellState;
  /** Set inside a PowerShell script, also for the shells that it starts. */
  windows?: Pick<Invocation, 'hidesOutput' | 'mayNotRun'>;
};

type CommandParts = Pick<Invocation, 'writes' | 'appends' | 'input'> & { words: string[] };

/** Resolves `path` against `folder`. A path that starts with a variable or `~` is treated as absolute. */
export function resolveShellPath(folder: string, path: string): string {
  const slashed = path.replaceAll('\\', '/');
  const joined = /^(?:[/~$]|[a-z]:\/)/i.test(slashed) ? posix.normalize(slashed) : posix.join(folder, slashed);
  return firstChars(joined, MAX_PATH_LENGTH).replace(/(?<=.)\/$/, '');
}

function applyBuiltin({ program, args }: Invocation, shell: ShellState): void {
  if (program === 'cd' || program === 'pushd' || program === 'popd') {
    const target = program === 'popd' ? '-' : (args.at(-1) ?? '~');
    const folder = target === '-' ? shell.previousFolder : resolveShellPath(shell.folder, target);
    Object.assign(shell, { folder, previousFolder: shell.folder });
  } else if (program === 'set') {
    const errorFlag = args.find((arg) => /^[-+][a-z]*e/.test(arg));
    if (errorFlag) shell.exitsOnError = errorFlag.startsWith('-');
    if (args.includes('pipefail')) shell.failsWithPipe = !args.includes('+o');
  }
}

/** The script passed to a shell with `-c`, in a here-document or with `eval`. */
function findNestedBashScript({ program, args, input }: Invocation): string | undefined {
  if (program === 'eval') return args.some((arg) => COMMAND_SUBSTITUTION_REGEX.test(arg)) ? undefined : args.join(' ');
  if (!SHELL_PROGRAMS.has(program)) return undefined;
  const end = args.findIndex((arg, at) => !/^[-+]/.test(arg) && !/^[-+][a-z]*o$/.test(args[at - 1] ?? ''));
  const options = end < 0 ? args : args.slice(0, end);
  const has = (letter: string): boolean =>
    options.some((option) => /^-[a-z]+$/.test(option) && option.includes(letter));
  if (has('n')) return undefined;
  return has('c') ? args[end] : end < 0 || has('s') ? input : undefined;
}

function findNestedScript(invocation: Invocation): ShellScript | undefined {
  const { program, args, input } = invocation;
  if (program === 'invoke-expression') return { text: args.join(' ') || input, dialect: 'powershell' };
  const text = findNestedBashScript(invocation);
  return text ? { text, dialect: 'bash' } : findWindowsScript(program, args, input);
}

/** Adds the invocation or, if it starts another shell, the programs in that shell's script. */
function addInvocation(invocation: Invocation, context: InvocationContext, invocations: Invocation[]): void {
  const inner = findNestedScript(invocation);
  if (inner?.text) {
    const outerLaunchers = context.outerLaunchers + invocation.launchers;
    collectInvocations(inner, { ...context, outerLaunchers, depth: context.depth + 1 }, invocations);
  } else invocations.push(invocation);
  applyBuiltin(invocation, context.shell);
}

function addUnparsedInvocation(unparsed: UnparsedCause, { shell }: InvocationContext, invocations: Invocation[]): void {
  if (invocations.at(-1)?.unparsed) return;
  invocations.push({
    program: UNPARSED_PROGRAM,
    path: UNPARSED_PROGRAM,
    args: [],
    launchers: '',
    outerLaunchers: '',
    piped: false,
    masked: true,
    follows: null,
    inBackground: false,
    folder: shell.folder,
    writes: NO_FILES,
    appends: false,
    input: '',
    unparsed,
  });
}

function classifyParseErrors({ errors = [] }: ParsedScript): UnparsedCause | null {
  if (errors.length === 0) return null;
  return errors.some(({ message }) => message.endsWith('depth exceeded')) ? 'too_deep' : 'bad_syntax';
}

function containsAllHereDocuments(root: SyntaxNode, bodies: HereDocuments): boolean {
  const missing = new Set(bodies.keys());
  const visit = (node: SyntaxNode, depth: number): void => {
    if (node.type === 'HereDocBody') missing.delete(node.text);
    if (depth <= MAX_SCRIPT_DEPTH) forEachChild(node, (child) => visit(child, depth + Number(node.type === 'Script')));
  };
  visit(root, 0);
  return missing.size === 0;
}

interface ParseResult {
  /** The text that the positions in `root` refer to. */
  script: string;
  root: SyntaxNode;
  bodies: HereDocuments;
  cut: UnparsedCause | null;
}

/** Parses as much of a script as the limits allow. Here-documents are plain text, so they do not count. */
function parseWithinLimits(source: string): ParseResult {
  const start = truncateToLimits(source);
  if (start.cut) {
    const { script: shorter, bodies } = withoutHereDocuments(source);
    const { script, cut } = truncateToLimits(shorter);
    const root = bodies.size > 0 ? parse(script) : null;
    if (root && containsAllHereDocuments(root, bodies)) return { script, root, bodies, cut };
  }
  return { script: start.script, root: parse(start.script), bodies: NO_HERE_DOCUMENTS, cut: start.cut };
}

function collectBashInvocations(source: string, start: InvocationContext, invocations: Invocation[]): void {
  const { script, root, bodies, cut } = parseWithinLimits(source);
  const visit = (node: SyntaxNode, context: InvocationContext): void => {
    if (context.depth > MAX_SCRIPT_DEPTH) {
      addUnparsedInvocation('too_deep', context, invocations);
      return;
    }
    const isSubshell = node.type === 'Script' || node.type === 'Subshell';
    const shell = isSubshell ? { ...context.shell } : context.shell;
    const invocation = node.type === 'Command' ? buildInvocation(node, context, bodies) : null;
    if (invocation) addInvocation(invocation, context, invocations);
    // Splitting words is most of the cost of parsing, and a word can contain a program only in a substitution.
    if (node.type === 'Command' && !COMMAND_SUBSTITUTION_REGEX.test(script.slice(node.pos, node.end))) return;
    // In a list of commands, `set -e` can come at any point.
    const isList = node.type === 'Script' || node.type === 'CompoundList';
    const fixed = isList ? undefined : findMustSucceedPosition(node, shell);
    let at = 0;
    forEachChild(node, (child) => {
      const operator = node.type === 'AndOr' ? node.operators[at - 1] : undefined;
      visit(child, {
        outerLaunchers: context.outerLaunchers,
        piped:
          context.piped ||
          node.type === 'CommandExpansion' ||
          (node.type === 'Pipeline' && child !== node.commands.at(-1)),
        masked:
          context.masked ||
          child.pos < ((isList ? findMustSucceedPosition(node, shell) : fixed) ?? Number.POSITIVE_INFINITY),
        follows: operator ?? (at === 0 ? context.follows : null),
        inBackground: context.inBackground || (node.type === 'Statement' && node.background === true),
        depth: node.type === 'Script' ? context.depth + 1 : context.depth,
        shell,
        windows: context.windows,
      });
      at++;
    });
    const cause = node.type === 'Script' && ((node === root && cut) || classifyParseErrors(node));
    if (cause) addUnparsedInvocation(cause, context, invocations);
  };
  // A truncated script gets its exit code from a program that was not parsed.
  visit(root, cut ? { ...start, masked: true } : start);
}

function collectWindowsInvocations(
  { text, dialect }: ShellScript,
  start: InvocationContext,
  invocations: Invocation[],
): void {
  const source = firstChars(text, MAX_SCRIPT_LENGTH);
  const { script, isComplete } = dialect === 'cmd' ? translateCmdScript(source) : { script: source, isComplete: true };
  const parsed = parsePowerShell(script, dialect === 'claude-powershell' ? 'exitCode' : 'success');
  const cause = source.length < text.length ? 'too_long' : (parsed.cause ?? (isComplete ? null : 'bad_syntax'));
  const shell = { ...start.shell, exitsOnError: false, failsWithPipe: false };
  for (const [at, command] of parsed.commands.entries()) {
    const context = {
      outerLaunchers: start.outerLaunchers,
      depth: start.depth,
      shell,
      piped: start.piped || command.piped,
      masked: start.masked || command.masked || cause !== null,
      follows: command.follows ?? (at === 0 ? start.follows : null),
      inBackground: start.inBackground || command.inBackground,
      windows: {
        hidesOutput: start.windows?.hidesOutput || command.hidesOutput,
        mayNotRun: start.windows?.mayNotRun || command.mayNotRun,
      },
    };
    const { line: windowsLine, isCmdlet } = command;
    addInvocation(Object.assign(createInvocation(command, context), { windowsLine, isCmdlet }), context, invocations);
  }
  if (cause) addUnparsedInvocation(cause, start, invocations);
}

function collectInvocations(script: ShellScript, start: InvocationContext, invocations: Invocation[]): void {
  if (script.dialect === 'bash') collectBashInvocations(script.text, start, invocations);
  else if (start.depth > MAX_SCRIPT_DEPTH) addUnparsedInvocation('too_deep', start, invocations);
  else collectWindowsInvocations(script, start, invocations);
}

/**
 * Lists every program that a command line runs, in source order. Parts that could not be parsed become entries with
 * `unparsed` set.
 */
export function parseShellAs(source: string, dialect: ShellDialect = guessDialect(source)): Invocation[] {
  const invocations: Invocation[] = [];
  const shell = { folder: '.', previousFolder: '.', exitsOnError: false, failsWithPipe: false };
  const start = {
    outerLaunchers: '',
    piped: false,
    masked: false,
    follows: null,
    inBackground: false,
    depth: 0,
    shell,
  };
  try {
    collectInvocations({ text: source, dialect }, start, invocations);
  } catch (error) {
    // The parser is recursive, and overflows the stack on thousands of unclosed brackets.
    if (!(error instanceof RangeError)) throw error;
    addUnparsedInvocation('too_deep', start, invocations);
  }
  // Copying saves memory: V8 reserves 17 slots for an array that grew by `push`.
  return invocations.slice();
}

/** For a command whose shell is not known. It has one parameter, so it can be passed to `map` and `flatMap`. */
export function parseShell(source: string): Invocation[] {
  return parseShellAs(source);
}

/** Returns the script inside `bash -lc '…'`, or any other line unchanged. */
export function unwrapShellCommand(line: string): string {
  const quoted = /^\S*\b(?:ba|z|da)?sh -l?c (.*)$/s.exec(line)?.[1];
  return unquoteWord(quoted?.trim() ?? '') ?? line;
}
