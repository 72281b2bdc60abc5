/** Matches a sticky pattern at `at`, or a global pattern from `at` onwards. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export function matchEnd(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

/**
 * The pattern must be global and must not match the empty string. Faster on short texts than `matchAll`, which copies
 * the pattern.
 */
export function findAllMatches(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = matchAt(pattern, text, 0); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}
