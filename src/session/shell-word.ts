/** The number of escapes inside double quotes is bounded so that matching cannot overflow the stack. */
const PIECE = /'([^']*)'|"([^"\\]*(?:\\.[^"\\]*){0,500000})"|\\(.)|([^\s'"\\$`;&|<>()]+)/gsy;

/** Returns null unless the text is exactly one shell word. */
export function unquoteWord(text: string): string | null {
  let value = '';
  let length = 0;
  for (const [piece, single, double, escaped, bare] of text.matchAll(PIECE)) {
    value += single ?? double?.replace(/\\(?:([$`"\\])|\n)/g, '$1') ?? escaped ?? bare;
    length += piece.length;
  }
  return length > 0 && length === text.length ? value : null;
}
