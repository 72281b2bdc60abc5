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
