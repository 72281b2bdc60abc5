/** One quoted, escaped or bare piece of a word. Escapes are bounded so that matching cannot overflow the stack. */
const WORD_PIECE_REGEX = /'([^']*)'|"([^"\\]*(?:\\.[^"\\]*){0,500000})"|\\(.)|([^\s'"\\$`;&|<>()]+)/gsy;

const LEADING_WORDS_REGEX = /^("[^"]*"|'[^']*'|\S+)((?: [-/]?\w+){0,10}? [-/]c(?:ommand)?) (.*)$/is;

/** Splits a line such as `"C:\pwsh.exe" -NoProfile -Command '…'`, where the script is quoted as one word for bash. */
export function splitShellCall(line: string): string[] | null {
  const [, program = '', flags = '', quoted = ''] = LEADING_WORDS_REGEX.exec(line) ?? [];
  const script = unquoteWord(quoted.trim());
  return script === null ? null : [program.replace(/^['"]|['"]$/g, ''), ...flags.trim().split(' '), script];
}

/** Returns null unless the text is exactly one shell word. */
export function unquoteWord(text: string): string | null {
  let value = '';
  let length = 0;
  for (const [piece, single, double, escaped, bare] of text.matchAll(WORD_PIECE_REGEX)) {
    value += single ?? double?.replace(/\\(?:([$`"\\])|\n)/g, '$1') ?? escaped ?? bare;
    length += piece.length;
  }
  return length > 0 && length === text.length ? value : null;
}
