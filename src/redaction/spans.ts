export const REDACTED = '[redacted]';

/** Where a secret lies in a text. The end is exclusive. */
export type Span = readonly [start: number, end: number];

/** Spans that overlap or touch get one mark. A span of several lines gets one on each, and its line breaks stay. */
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

/** The match of a sticky pattern at `at`, or of a global one from there on. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

/** Every match of a global pattern that cannot match nothing. `matchAll` copies the pattern, which is slow on short texts. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = matchAt(pattern, text, 0); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}
