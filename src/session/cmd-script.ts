const TOKEN_REGEX = /(&&|\|\||\d?>&\d|\d?>>?|[|<])|([&\n])|([()])|((?:"[^"\n]*"?|\^.?|[^\s"^&|<>()])+)/gs;
const BUILTIN_REGEX = /^(?:cd|chdir|del|erase|rd|rmdir|copy|move|dir)$/;
/** The conditions that compare the exit code or look for a file, up to the command that depends on them. */
const CONDITION_REGEX = /(?<=^|[&(\n] ?)if (?:(errorlevel 1)|(?:not )?exist (?:"[^"\n]{0,260}"|\S{1,260})) /gi;

function quote(word: string): string {
  const text = word.replace(/"([^"]*)"?|\^(.?)/gs, '$1$2').replace(/^%(\w+)%/, '$$env:$1');
  return `'${text.replaceAll("'", "''")}'`;
}

/**
 * Rewrites a `cmd.exe` script in PowerShell, whose aliases include the built-in commands of `cmd.exe`. `isComplete` is
 * false if the script has a loop, a jump or a condition that was not understood.
 */
export function translateCmdScript(source: string): { script: string; isComplete: boolean } {
  const parts: string[] = [];
  /** The braces to close at the end of the statement, for each open parenthesis. */
  const closers = [''];
  let program: string | null = null;
  let isComplete = true;
  const marked = source.replace(CONDITION_REGEX, (_, onFailure) => (onFailure ? '\0failed ' : '\0exists '));
  for (const [token, operator, separator, bracket] of marked.matchAll(TOKEN_REGEX)) {
    const name = token.toLowerCase().replace(/^@/, '');
    if (program === 'rem' && token !== '\n') continue;
    if (separator) {
      parts.push(closers.splice(-1, 1, '')[0] ?? '', ';');
      program = null;
    } else if (operator) {
      parts.push(operator);
      if (/^(?:&&|\|\|?)$/.test(operator)) program = null;
    } else if (bracket === '(' && program === null) {
      parts.push('& {');
      closers.push('');
    } else if (bracket === ')' && closers.length > 1) parts.push(`${closers.pop()} }`);
    else if (program !== null) {
      const isSwitch = /^\/[a-z]$/.test(name) && (BUILTIN_REGEX.test(program) || program === 'exit');
      if (!isSwitch) parts.push(quote(token));
    } else if (token.startsWith('\0')) {
      parts.push(name === '\0failed' ? 'if ($LASTEXITCODE) {' : 'if ($exists) {');
      closers.push(`${closers.pop()} }`);
    } else if (name !== 'call') {
      program = name.startsWith('::') ? 'rem' : name;
      isComplete &&= !/^(?:if|for|goto|start)$/.test(program);
      if (program !== 'rem') parts.push(program === 'exit' ? program : `& ${quote(token.replace(/^@/, ''))}`);
    }
  }
  return { script: [...parts, closers[0]].join(' '), isComplete };
}
