import { getOrCompute } from './once.ts';

const MAX_BRACE_EXPANSIONS = 256;
const MAX_CACHE_SIZE = 2000;
const INNERMOST_BRACES_REGEX = /\{([^{}]*)\}/;
const ONE_CHAR_WILDCARD_REGEX = /\?|\[[!^]?[\w.-]+\]/g;

/** Returns one pattern for each choice in `{a,b}`, or null if there are too many. */
function expandBraces(pattern: string): string[] | null {
  const expanded = new Set([pattern]);
  for (const each of expanded) {
    const braces = INNERMOST_BRACES_REGEX.exec(each);
    if (!braces) continue;
    const [before, after] = [each.slice(0, braces.index), each.slice(braces.index + braces[0].length)];
    for (const choice of (braces[1] ?? '').split(',')) expanded.add(before + choice + after);
    if (expanded.size > MAX_BRACE_EXPANSIONS) return null;
  }
  return [...expanded];
}

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Converts the text between two stars to a regular expression with no repetition. */
function toRegExpSource(piece: string): string {
  const wildcards = piece.match(ONE_CHAR_WILDCARD_REGEX) ?? [];
  const asSource = (wildcard: string): string => {
    if (wildcard === '?') return '.';
    const isNegated = /[!^]/.test(wildcard[1] ?? '');
    const members = wildcard
      .slice(isNegated ? 2 : 1, -1)
      .replace(/(.)-(.)/g, (range, from, to) => (from <= to ? range : `${from}\\-${to}`));
    // Folders such as `[id]` are common in web projects, so the brackets also match themselves.
    return `(?:${escapeRegExp(wildcard)}|[${isNegated ? '^' : ''}${members}])`;
  };
  return piece
    .split(ONE_CHAR_WILDCARD_REGEX)
    .map((literal, at) => escapeRegExp(literal) + (wildcards[at] ? asSource(wildcards[at]) : ''))
    .join('');
}

function compileGlobPieces(pattern: string): RegExp[] {
  const pieces = pattern.split('*');
  return pieces.map(
    (piece, at) =>
      new RegExp(`${at === 0 ? '^' : ''}${toRegExpSource(piece)}${at === pieces.length - 1 ? '$' : ''}`, 'gs'),
  );
}

function matchesInOrder(pieces: RegExp[], text: string): boolean {
  let from = 0;
  return pieces.every((piece) => {
    piece.lastIndex = from;
    const matches = piece.test(text);
    from = piece.lastIndex;
    return matches;
  });
}

const compiledGlobCache = new Map<string, RegExp[][]>();

/**
 * Matches the whole text against a glob with `*`, `?`, `[a-z]` and `{a,b}`. Settings use globs instead of regular
 * expressions so that an untrusted settings file cannot make a match take exponential time.
 */
export function matchesWildcard(pattern: string, text: string): boolean {
  if (compiledGlobCache.size > MAX_CACHE_SIZE) compiledGlobCache.clear();
  const alternatives = getOrCompute(compiledGlobCache, pattern, () =>
    (expandBraces(pattern) ?? [pattern]).map(compileGlobPieces),
  );
  return alternatives.some((pieces) => matchesInOrder(pieces, text));
}

/**
 * Explains why a glob would not work as it does in a shell, or returns null. Command patterns get fewer checks, because
 * ordinary command text can look like glob syntax.
 */
export function globProblem(pattern: string, of: 'path' | 'command'): string | null {
  if (expandBraces(pattern) === null) return `its braces expand to over ${MAX_BRACE_EXPANSIONS} patterns, the limit`;
  if (pattern !== pattern.trim()) return 'it starts or ends with a space';
  if (/^\^|\.\*-|\\[sd][+*]/.test(pattern) || (of === 'path' && pattern.endsWith('$')))
    return 'it looks like a regular expression; use *, ?, [a-z] and {a,b}';
  if (of === 'command') return null;
  if (pattern.startsWith('~/')) return 'give the path from the repository, or in full';
  if (pattern.split('{').length !== pattern.split('}').length) return 'its braces do not pair up';
  const unsupported = /^!|[!@+?*]\(|\{\w+\.\.\w+\}|\[:\w+:\]/.exec(pattern)?.[0];
  return unsupported ? `"${unsupported}" is not supported; use *, ?, [a-z] and {a,b}` : null;
}
