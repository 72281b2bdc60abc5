import { posix } from 'node:path';
import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';
import { head } from '../base/excerpt.ts';
import { lastPart } from '../base/path.ts';
import type { Invocation } from './invocation.ts';

/** Launchers, with their options that take a value. */
const LAUNCHERS = new Map<string, string[]>([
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
    withoutOptions,
  ),
  ...['poetry run', 'pipenv run', 'pdm run', 'bundle exec', 'pnpm exec', 'pnpm dlx', 'npm exec'].map(withoutOptions),
]);

/** These take their own options up to `--`, and the command after it. */
const LAUNCHERS_UP_TO_DASHES = /^(?:(?:doppler|op|infisical) run|mise (?:exec|x)|dotenv .*)$/;
/** A long session runs hundreds of thousands of programs, so they share one empty list. */
const NO_FILES: readonly string[] = [];
const SUBSTITUTION = /[$<>]\(|`/;
const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash']);
/** Each script inside a script is parsed anew, so depth without a limit would make the time quadratic. */
const DEEPEST_SCRIPT = 4;
/** Few replies of a model are even this long. */
const LONGEST_SCRIPT = 100_000;
const LONGEST_PATH = 1000;
/** The parser's time is the length of a script times the number of substitutions that are open in it. */
const MOST_OPEN_SUBSTITUTIONS = 100;

function withoutOptions(name: string): [string, string[]] {
  return [name, []];
}

function programName(word: string): string {
  return lastPart(word)
    .toLowerCase()
    .replace(/\.(?:exe|cmd)$/, '');
}

/** How many leading words belong to a launcher; 0 where the first word is the program itself. */
function launcherLength(words: string[]): number {
  const name = programName(words[0] ?? '');
  const pair = `${name} ${words[1]}`;
  if (LAUNCHERS_UP_TO_DASHES.test(pair)) return words.indexOf('--') + 1;
  if (/^rtk (?:test|lint|err|summary)$/.test(pair) && words.length > 2) return 2;
  if (/^(?:python[\d.]*|py)$/.test(name) && words[1] === '-m') return 2;
  const valueOptions = LAUNCHERS.get(pair) ?? LAUNCHERS.get(name);
  if (!valueOptions) return 0;
  let length = LAUNCHERS.has(pair) ? 2 : 1;
  while (/^(?:-|\w+=|\d+[smh]?$)/.test(words[length] ?? '')) {
    length += valueOptions.includes(words[length] ?? '') ? 2 : 1;
  }
  return length;
}

function withoutLaunchers(words: string[]): string[] {
  let rest = words;
  for (let skip = launcherLength(rest); skip > 0 && skip < rest.length; skip = launcherLength(rest)) {
    rest = rest.slice(skip);
  }
  return rest;
}

function invocationOf(command: Command, { piped, masked, follows, inBackground, shell }: Context): Invocation | null {
  if (!command.name) return null;
  const words = [command.name.value, ...command.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))];
  const rest = withoutLaunchers(words);
  const path = rest[0] ?? '';
  const writes: string[] = [];
  let input = '';
  let appends = false;
  for (const redirect of command.redirects) {
    if (redirect.type === 'HereDoc') input = redirect.body.text;
    if (redirect.type !== 'Redirect' || !/^&?>[>|]?$/.test(redirect.operator) || !redirect.target) continue;
    const errorsOnly = redirect.descriptor?.type === 'FileDescriptor' && redirect.descriptor.value === 2;
    if (!errorsOnly) writes.push(redirect.target.value);
    appends ||= !errorsOnly && redirect.operator.endsWith('>>');
  }
  return {
    program: programName(path),
    path,
    args: rest.slice(1),
    launchers: words.slice(0, -rest.length).reduce((text, word) => `${text}${word} `, ''),
    piped,
    masked,
    follows,
    inBackground,
    folder: shell.folder,
    writes: writes.length > 0 ? writes : NO_FILES,
    appends,
    input,
  };
}

/** Where those of a node's children start that it cannot succeed without. */
function decisiveFrom(node: SyntaxNode, shell: Shell): number | undefined {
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
interface Shell {
  folder: string;
  previousFolder: string;
  exitsOnError: boolean;
  failsWithPipe: boolean;
}

type Context = Pick<Invocation, 'piped' | 'masked' | 'follows' | 'inBackground'> & { depth: number; shell: Shell };

/** `path` as seen from where `folder` is. A variable or `~` is taken for an absolute path. */
export function inFolder(folder: string, path: string): string {
  const slashed = path.replaceAll('\\', '/');
  const joined = /^(?:[/~$]|[a-z]:\/)/i.test(slashed) ? posix.normalize(slashed) : posix.join(folder, slashed);
  return head(joined, LONGEST_PATH).replace(/(?<=.)\/$/, '');
}

function applyBuiltin({ program, args }: Invocation, shell: Shell): void {
  if (program === 'cd' || program === 'pushd' || program === 'popd') {
    const target = program === 'popd' ? '-' : (args.at(-1) ?? '~');
    const folder = target === '-' ? shell.previousFolder : inFolder(shell.folder, target);
    Object.assign(shell, { folder, previousFolder: shell.folder });
  } else if (program === 'set') {
    const errorFlag = args.find((arg) => /^[-+][a-z]*e/.test(arg));
    if (errorFlag) shell.exitsOnError = errorFlag.startsWith('-');
    if (args.includes('pipefail')) shell.failsWithPipe = !args.includes('+o');
  }
}

function collect(source: string, start: Context, invocations: Invocation[]): void {
  const visit = (node: SyntaxNode, context: Context): void => {
    if (context.depth > DEEPEST_SCRIPT) return;
    const isSubshell = node.type === 'Script' || node.type === 'Subshell';
    const shell = isSubshell ? { ...context.shell } : context.shell;
    const invocation = node.type === 'Command' ? invocationOf(node, context) : null;
    if (invocation) {
      const [option = '', script] = invocation.args;
      if (SHELLS.has(invocation.program) && /^-[a-z]*c$/.test(option) && script)
        collect(script, { ...context, depth: context.depth + 1 }, invocations);
      else invocations.push(invocation);
      applyBuiltin(invocation, shell);
    }
    // Taking words apart is most of the cost of parsing, and only a substitution can hide a program in one.
    if (node.type === 'Command' && !SUBSTITUTION.test(source.slice(node.pos, node.end))) return;
    // In a list of commands, `set -e` can come at any point.
    const isList = node.type === 'Script' || node.type === 'CompoundList';
    const fixed = isList ? undefined : decisiveFrom(node, shell);
    let at = 0;
    forEachChild(node, (child) => {
      const operator = node.type === 'AndOr' ? node.operators[at - 1] : undefined;
      visit(child, {
        piped:
          context.piped ||
          node.type === 'CommandExpansion' ||
          (node.type === 'Pipeline' && child !== node.commands.at(-1)),
        masked:
          context.masked || child.pos < ((isList ? decisiveFrom(node, shell) : fixed) ?? Number.POSITIVE_INFINITY),
        follows: operator ?? (at === 0 ? context.follows : null),
        inBackground: context.inBackground || (node.type === 'Statement' && node.background === true),
        depth: node.type === 'Script' ? context.depth + 1 : context.depth,
        shell,
      });
      at++;
    });
  };
  visit(parse(source), start);
}

function parsablePart(source: string): string {
  const script = head(source, LONGEST_SCRIPT);
  if (script.length < 2 * MOST_OPEN_SUBSTITUTIONS) return script;
  let open = 0;
  for (const { 0: mark, index } of script.matchAll(/[$<>][({]|[)}]/g)) {
    open = mark.length > 1 ? open + 1 : Math.max(0, open - 1);
    if (open > MOST_OPEN_SUBSTITUTIONS) return script.slice(0, index);
  }
  return script;
}

/** Every program that a command line runs, in source order. Bad syntax gives what could be read. */
export function parseShell(source: string): Invocation[] {
  const invocations: Invocation[] = [];
  try {
    const shell = { folder: '.', previousFolder: '.', exitsOnError: false, failsWithPipe: false };
    const start = { piped: false, masked: false, follows: null, inBackground: false, depth: 0, shell };
    collect(parsablePart(source), start, invocations);
  } catch (error) {
    // The parser itself recurses, and runs out of stack on thousands of unclosed brackets.
    if (!(error instanceof RangeError)) throw error;
  }
  // A list that grew by pushing has room for 17.
  return invocations.slice();
}

/** The script that `bash -lc '…'` runs; any other line as it is. */
export function withoutShell(line: string): string {
  const quoted = /^\S*\b(?:ba|z|da)?sh -l?c (.*)$/s.exec(line)?.[1];
  // As the argument of another program, the script is unquoted and not taken apart.
  const [outer] = quoted ? parseShell(`: ${quoted}`) : [];
  return outer?.args.length === 1 ? (outer.args[0] ?? line) : line;
}
