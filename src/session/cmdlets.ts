import { posix } from 'node:path';

/** A command as the Unix program that does the same, so that one set of rules covers every shell. */
export interface UnixCommand {
  words: string[];
  /** It runs inside PowerShell, so it sets no exit code. */
  isCmdlet: boolean;
  writes?: string[];
  appends?: boolean;
  input?: string;
  /** It starts the program in `words`, and reports neither its output nor its exit code. */
  isDetached?: boolean;
}

interface Parameters {
  /** The value of the first of these parameters that is given, or else the next positional argument. */
  take(...names: string[]): string[];
  get(...names: string[]): string[] | undefined;
  has(flag: RegExp): boolean;
  rest(): string[];
  /** The same as `take` for a path, which can also come from the pipeline. */
  paths(): string[];
}

type Translation = (parameters: Parameters) => string[] | Omit<UnixCommand, 'isCmdlet'>;

const VALUE_PARAMETERS =
  'path literalpath filepath destination newname name value itemtype type encoding erroraction ea totalcount head first tail last skip pattern context filter include exclude foregroundcolor backgroundcolor variable width argumentlist args workingdirectory windowstyle redirectstandardoutput redirectstandarderror'.split(
    ' ',
  );
const CMDLET_NAME_REGEX =
  /^(?:(?:get|set|add|new|remove|clear|select|where|foreach|sort|group|measure|compare|out|write|format|invoke|start|stop|wait|receive|test|import|export|join|split|resolve|convert(?:to|from))-[a-z]+|[%?]|foreach|where|sort|measure|f[lt])$/;
const PATH_REGEX = /^[\w .:=$@~*\\/()[\]+-]*$/;

function withSlashes(word: string): string {
  return PATH_REGEX.test(word) ? word.replaceAll('\\', '/') : word;
}

function bindParameters(args: string[][], pipedPaths: string[]): Parameters {
  const named = new Map<string, string[]>();
  const flags: string[] = [];
  const lists: string[][] = [];
  // The items of an array can have spaces between them, as in `a.ts, b.ts`.
  for (const items of args) {
    const last = lists.at(-1);
    if (last && last.length > 1 && last.at(-1) === '') for (const item of items) last.push(item);
    else lists.push([...items]);
  }
  const positional: string[][] = [];
  for (let at = 0; at < lists.length; at++) {
    const items = lists[at] ?? [];
    const [, given, attached] = /^-([a-z]+)(?::(.+))?$/is.exec(items[0] ?? '') ?? [];
    const flag = given?.toLowerCase() ?? '';
    const name = VALUE_PARAMETERS.find((each) => each === flag || (flag.length > 2 && each.startsWith(flag)));
    if (!given) positional.push(items);
    else if (name && flag !== 'file') named.set(name, attached ? [attached] : (lists[++at] ?? []));
    else if (attached !== '$false') flags.push(flag);
  }
  const get = (...names: string[]): string[] | undefined => names.map((name) => named.get(name)).find(Boolean);
  const take = (...names: string[]): string[] => (get(...names) ?? positional.shift() ?? []).filter(Boolean);
  return {
    get,
    take,
    has: (regex: RegExp): boolean => flags.some((flag) => regex.test(flag)),
    rest: (): string[] => positional.flat().filter(Boolean),
    paths(): string[] {
      const paths = take('path', 'literalpath', 'filepath');
      return paths.length > 0 ? paths.map(withSlashes) : pipedPaths;
    },
  };
}

function limitLines({ get }: Parameters): string[] | undefined {
  const [first, last] = [get('first', 'totalcount', 'head'), get('last', 'tail')];
  return first ? ['head', '-n', ...first] : last && ['tail', '-n', ...last];
}

function writeFile(name: string): Translation {
  return ({ paths, take, has }) => ({
    words: [name],
    writes: paths(),
    appends: name === 'add-content' || has(/^ap/),
    input: take('value').join('\n'),
  });
}

function removeItem({ paths, rest, has }: Parameters): string[] {
  const all = [...paths(), ...rest().map(withSlashes)];
  if (all.some((path) => /^(?:env|variable|alias|function):/i.test(path))) return ['unset'];
  const flags = `${has(/^(?:r|fr)/) ? 'r' : ''}${has(/^r?f/) ? 'f' : ''}`;
  return ['rm', ...(flags ? [`-${flags}`] : []), ...all];
}

function renameItem({ paths, take }: Parameters): string[] {
  const [path = ''] = paths();
  return ['mv', path, posix.join(posix.dirname(path), posix.basename(withSlashes(take('newname')[0] ?? '')))];
}

function newItem({ paths, get }: Parameters): ReturnType<Translation> {
  const [folders, name, value] = [paths(), get('name')?.[0], get('value')];
  const files = name ? [posix.join(folders[0] ?? '.', name)] : folders;
  if (/^d/i.test(get('itemtype', 'type')?.[0] ?? '')) return ['mkdir', ...files];
  return value ? { words: ['new-item'], writes: files, input: value.join('\n') } : ['touch', ...files];
}

function startProcess({ paths, take }: Parameters): ReturnType<Translation> {
  const program = paths();
  const args = take('argumentlist', 'args').flatMap((text) => text.match(/[^\s@()'",]+/g) ?? []);
  return { words: [...program, ...args], isDetached: true };
}

function selectString({ has, take, paths }: Parameters): string[] {
  const flags = [...(has(/^not/) ? ['-v'] : []), ...(has(/^q/) ? ['-q'] : [])];
  return ['grep', ...flags, take('pattern').join('|'), ...paths()];
}

function listItems({ paths, get }: Parameters): string[] {
  const [folders, filters] = [paths(), get('filter', 'include')];
  return ['ls', ...(filters?.map((filter) => posix.join(folders[0] ?? '.', filter)) ?? folders)];
}

/** Each cmdlet with its aliases. */
const TRANSLATIONS = new Map(
  Object.entries<Translation>({
    'set-location cd sl chdir': ({ paths, rest }) => ['cd', ...paths(), ...rest()],
    'push-location pushd': ({ paths }) => ['pushd', paths()[0] ?? '.'],
    'pop-location popd': () => ['popd'],
    'get-location pwd gl': () => ['pwd'],
    'get-childitem gci ls dir': listItems,
    'get-content gc cat type': (parameters) => [...(limitLines(parameters) ?? ['cat']), ...parameters.paths()],
    'select-object select': (parameters) => limitLines(parameters) ?? ['select-object'],
    'select-string sls': selectString,
    'write-output write-host write echo': ({ rest }) => ['echo', ...rest()],
    'tee-object tee': ({ has, paths }) => ['tee', ...(has(/^a/) ? ['-a'] : []), ...paths()],
    'set-content': writeFile('set-content'),
    'add-content ac': writeFile('add-content'),
    'out-file': writeFile('out-file'),
    'clear-content clc': ({ paths }) => ['truncate', ...paths()],
    'remove-item ri rm del erase rd rmdir': removeItem,
    'copy-item cpi cp copy': ({ paths, take }) => ['cp', ...paths(), withSlashes(take('destination')[0] ?? '.')],
    'move-item mi mv move': ({ paths, take }) => ['mv', ...paths(), withSlashes(take('destination')[0] ?? '.')],
    'rename-item rni ren': renameItem,
    'new-item ni': newItem,
    'mkdir md': ({ paths }) => ['mkdir', ...paths()],
    'start-sleep sleep': () => ['sleep'],
    'start-process saps': startProcess,
    'invoke-webrequest iwr invoke-restmethod irm': ({ rest }) => ['curl', ...rest()],
    'invoke-expression iex': ({ rest }) => ['invoke-expression', ...rest()],
  }).flatMap(([names, translate]) => names.split(' ').map((name) => [name, translate] as const)),
);

/** Each argument is a list of an array's items. `pipedPaths` are the files that the previous command listed. */
export function toUnixCommand(name: string, args: string[][], pipedPaths: string[]): UnixCommand {
  const key = name.toLowerCase();
  const words = [name, ...args.map((items) => items.join(','))];
  // Running this script in PowerShell does what sourcing it does in bash.
  if (/(?:^|[\\/])activate(?:\.ps1|\.bat)?$/.test(key)) return { words: ['source', withSlashes(name)], isCmdlet: true };
  const translate = words.some((word) => /^-whatif$/i.test(word)) ? undefined : TRANSLATIONS.get(key);
  if (!translate) {
    // The script that another shell runs may have backslashes that are not in paths.
    const isShell = /(?:^|[\\/])(?:(?:ba|z|da|pw)?sh|powershell|cmd)(?:\.exe)?$/.test(key);
    return { words: isShell ? words : words.map(withSlashes), isCmdlet: CMDLET_NAME_REGEX.test(key) };
  }
  const command = translate(bindParameters(args, pipedPaths));
  return { ...(Array.isArray(command) ? { words: command } : command), isCmdlet: true };
}
