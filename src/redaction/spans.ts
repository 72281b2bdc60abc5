export const REDACTED = '[redacted]';

/** The position of a secret in a text. The end is exclusive. */
export type Span = readonly [start: number, end: number];

/** Replaces each span with `REDACTED`, keeping line breaks. Spans that overlap or touch are merged. */
export function redactSpans(text: string, spans: Span[]): string {
  const merged: [start: number, end: number][] = [];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  let result = '';
  let from = 0;
  for (const [start, end] of merged) {
    result += text.slice(from, start) + text.slice(start, end).replace(/[^\r\n]+/g, REDACTED);
    from = end;
  }
  return result + text.slice(from);
}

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
