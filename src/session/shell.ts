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
  ['uv run', ['--with', '--python', '--extra', '--group', '--project', '--directory']],
  ['conda run', ['-n', '-p']],
  ['wsl', ['-d', '-u']],
  ...['time', 'nohup', 'exec', 'rtk proxy', 'rtk', 'bunx', 'uvx', 'xvfb-run', 'cross-env'].map(withoutOptions),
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

function invocationOf(command: Command, piped: boolean, masked: boolean): Invocation | null {
  if (!command.name) return null;
  const words = [command.name.value, ...command.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))];
  const rest = withoutLaunchers(words);
  const path = rest[0] ?? '';
  const writes: string[] = [];
  let input = '';
  for (const redirect of command.redirects) {
    if (redirect.type === 'HereDoc') input = redirect.body.text;
    if (redirect.type !== 'Redirect' || !/^&?>[>|]?$/.test(redirect.operator) || !redirect.target) continue;
    const errorsOnly = redirect.descriptor?.type === 'FileDescriptor' && redirect.descriptor.value === 2;
    if (!errorsOnly) writes.push(redirect.target.value);
  }
  return {
    program: programName(path),
    path,
    args: rest.slice(1),
    launchers: words.slice(0, -rest.length).reduce((text, word) => `${text}${word} `, ''),
    piped,
    masked,
    writes: writes.length > 0 ? writes : NO_FILES,
    input,
  };
}

/** Where those of a node's children start that it cannot succeed without. */
function decisiveFrom(node: SyntaxNode): number | undefined {
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return node.commands.at(-1)?.pos;
    case 'Pipeline':
      return node.prefixes.some(({ type }) => type === 'Negation') ? undefined : node.commands.at(-1)?.pos;
    case 'AndOr':
      return node.operators.includes('||') ? node.commands[node.operators.lastIndexOf('||') + 2]?.pos : node.pos;
    case 'Statement':
      return node.background ? undefined : node.pos;
    default:
      return ['Subshell', 'BraceGroup', 'Redirected'].includes(node.type) ? node.pos : undefined;
  }
}

type Context = Pick<Invocation, 'piped' | 'masked'> & { depth: number };

function collect(source: string, start: Context, invocations: Invocation[]): void {
  const visit = (node: SyntaxNode, { piped, masked, depth }: Context): void => {
    if (depth > DEEPEST_SCRIPT) return;
    const invocation = node.type === 'Command' ? invocationOf(node, piped, masked) : null;
    if (invocation) {
      const [option = '', script] = invocation.args;
      if (SHELLS.has(invocation.program) && /^-[a-z]*c$/.test(option) && script)
        collect(script, { piped, masked, depth: depth + 1 }, invocations);
      else invocations.push(invocation);
    }
    // Taking words apart is most of the cost of parsing, and only a substitution can hide a program in one.
    if (node.type === 'Command' && !SUBSTITUTION.test(source.slice(node.pos, node.end))) return;
    const decisive = decisiveFrom(node) ?? Number.POSITIVE_INFINITY;
    forEachChild(node, (child) =>
      visit(child, {
        piped:
          piped || node.type === 'CommandExpansion' || (node.type === 'Pipeline' && child !== node.commands.at(-1)),
        masked: masked || child.pos < decisive,
        depth: node.type === 'Script' ? depth + 1 : depth,
      }),
    );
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
    collect(parsablePart(source), { piped: false, masked: false, depth: 0 }, invocations);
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
