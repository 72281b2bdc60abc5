export function findTagContent(text: string, tag: string): string | null {
  const start = text.indexOf(`<${tag}>`);
  const end = start < 0 ? -1 : text.indexOf(`</${tag}>`, start);
  return end < 0 ? null : text.slice(start + tag.length + 2, end).trim();
}

/** Yields each span from `open` to the next `close`. A lazy regular expression would be quadratic if none is closed. */
export function* spansBetween(text: string, open: string, close: string): Generator<TextSpan> {
  for (let start = text.indexOf(open); start >= 0; ) {
    const closing = text.indexOf(close, start + open.length);
    if (closing < 0) return;
    const end = closing + close.length;
    yield { start, end, inner: text.slice(start + open.length, closing) };
    start = text.indexOf(open, end);
  }
}

interface TextSpan {
  start: number;
  end: number;
  inner: string;
}

export function withoutSpans(text: string, open: string, close: string): string {
  let kept = '';
  let from = 0;
  for (const { start, end } of spansBetween(text, open, close)) {
    kept += text.slice(from, start);
    from = end;
  }
  return kept + text.slice(from);
}

export function withoutTagBlocks(text: string, tag: string): string {
  return withoutSpans(text, `<${tag}>`, `</${tag}>`);
}

/** What follows the first `marker`; null if there is none. */
export function textAfter(text: string, marker: string): string | null {
  const at = text.indexOf(marker);
  return at < 0 ? null : text.slice(at + marker.length).trim();
}
