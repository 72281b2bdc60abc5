/** With no bound on the escapes between double quotes, the match could run out of stack. */
const PIECE = /'([^']*)'|"([^"\\]*(?:\\.[^"\\]*){0,500000})"|\\(.)|([^\s'"\\$`;&|<>()]+)/gsy;

/** The value of text that is one shell word; null for any other text. */
export function unquoteWord(text: string): string | null {
  let value = '';
  let length = 0;
  for (const [piece, single, double, escaped, bare] of text.matchAll(PIECE)) {
    value += single ?? double?.replace(/\\(?:([$`"\\])|\n)/g, '$1') ?? escaped ?? bare;
    length += piece.length;
  }
  return length > 0 && length === text.length ? value : null;
}
