import { matchAt } from '../base/matches.ts';
import { lastPathSegment } from '../base/path.ts';
import { MAX_SCRIPT_LENGTH } from './shell-limits.ts';

/**
 * `powershell` exits with the status of its last statement. Claude Code's tool appends `exit $LASTEXITCODE` to the
 * script, so `claude-powershell` exits with the code of the last program that was not a cmdlet.
 */
export type ShellDialect = 'bash' | 'powershell' | 'claude-powershell' | 'cmd';

export interface ShellScript {
  text: string;
  dialect: ShellDialect;
}

const COMMAND_START = String.raw`(?:^|[;|{(\n]|&&)[ \t]{0,40}`;
const BASH_SYNTAX = [
  String.raw`<<| \\\n|/dev/null|\$\(\(|\[\[ `,
  String.raw`${COMMAND_START}(?:(?:then|export|source|case|printf|if \[\[?|for \w+ in|do(?! *\{))\s|\w+=)`,
];
const POWERSHELL_SYNTAX = [
  String.raw`\$[Ee]nv:\w|\$LASTEXITCODE|>[ \t]?\$null\b`,
  `${COMMAND_START}(?:${[
    '(?:Get|Set|Add|New|Remove|Copy|Move|Rename|Clear|Push|Pop|Select|Where|For[Ee]ach|Sort|Measure|Tee|Out|Write|Format|Invoke|Start|Stop|Test|Import)-[A-Z][a-z]',
    String.raw`[a-z]{3,7}-(?:location|content|object|childitem|item|pester)\s|out-(?:null|file|string)|select-string|write-(?:host|output)`,
    String.raw`@['"]\r?\n|\$\w+ ?=(?!=)|try\s?\{|(?:if|foreach) ?\([$!-]|\[[\w.]+\]::|<#|[Ss]elect -[FfLl]`,
  ].join('|')})`,
  String.raw`(?:^|[;\n]|&&)[ \t]{0,40}&[ \t]?['".$\w{(]`,
];
/** Windows paths and a few more marks. They are valid in bash too, but would be of little use there. */
const LIKELY_POWERSHELL_SYNTAX = [
  String.raw`(?<![^\s=;(>])(?:[A-Za-z]:|\.\.?)\\(?:[\w;]|\.[\w.])`,
  String.raw`(?<![^\s>])[\w.-]{1,100}\\(?:[\w*\\.-]{0,200}[\w*]\.\w|[^\Wnt]|\w{3})(?<!\\\\.{0,200})`,
  String.raw`"(?:[A-Za-z]:|\.)\\[^"\n]{0,260}\\"(?![^\s;])`,
  String.raw` \x60\r?\n| \*>`,
];
const SKIPPED_TEXT = String.raw`'[^']*'?|"(?:[^"\\]|\\.)*"?|\\.|(?<!\S)#[^\n]*`;
const DIALECT_MARK_REGEX = new RegExp(
  `(${BASH_SYNTAX.join('|')})|(${POWERSHELL_SYNTAX.join('|')})|(${LIKELY_POWERSHELL_SYNTAX.join('|')})|${SKIPPED_TEXT}`,
  'gs',
);
const POWERSHELL_VALUE_FLAG_REGEX = /^-(?:ex\w*|ep|w\w*|[io]f|(?:in|out)putformat|v\w*|config\w*|settings\w*)$/i;

/** Tools such as `shell_command` run whichever shell the machine has, so only the text can tell which it was. */
export function guessDialect(source: string): ShellDialect {
  let likely: ShellDialect = 'bash';
  const script = source.slice(0, MAX_SCRIPT_LENGTH);
  for (let mark = matchAt(DIALECT_MARK_REGEX, script, 0); mark; mark = DIALECT_MARK_REGEX.exec(script)) {
    const [text, bash, powerShell, hint] = mark;
    if (bash) return 'bash';
    if (powerShell) return 'powershell';
    if (hint || (text.startsWith('"') && /(?<!\\)\$LASTEXITCODE/.test(text))) likely = 'powershell';
  }
  return likely;
}

/** The dialect of a tool or a program, if its name is that of a Windows shell. */
export function windowsDialectOf(name: string): 'powershell' | 'cmd' | undefined {
  const [, powerShell, cmd] = /^(?:(powershell|pwsh)|(cmd))(?:\.exe)?$/i.exec(lastPathSegment(name)) ?? [];
  return powerShell ? 'powershell' : cmd ? 'cmd' : undefined;
}

function findCmdScript(args: string[]): string | undefined {
  // Git Bash needs `//c`, because it takes `/c` for a path.
  const at = args.findIndex((arg) => /^(?:\/[a-z])*\/\/?[ck]$/i.test(arg));
  if (at < 0) return undefined;
  const words = args.slice(at + 1);
  if (words.length > 1) return words.map((word) => (/^[^"]* [^"]*$/.test(word) ? `"${word}"` : word)).join(' ');
  return /^"(?!.{0,260}\.(?:exe|cmd|bat)"(?: |$)(?<!^"".*))(.*)"$/is.exec(words[0] ?? '')?.[1] ?? words[0];
}

function findPowerShellScript(program: string, args: string[], input: string): string | undefined {
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    if (/^-(?:e|ec|enc\w*)$/i.test(arg)) return Buffer.from(args[at + 1] ?? '', 'base64').toString('utf16le');
    if (/^-f(?:ile)?$/i.test(arg)) return undefined;
    const isFlag = /^[-/]c(?:om\w*)?$/i.test(arg);
    if (isFlag || !arg.startsWith('-')) {
      // Without a flag, `pwsh` expects a file and `powershell` a command.
      if (!isFlag && /pwsh/i.test(lastPathSegment(program))) return undefined;
      const text = args.slice(at + Number(isFlag)).join(' ');
      return text === '-' ? input : text.replace(/^\{(.*)\}$/s, '$1');
    }
    if (POWERSHELL_VALUE_FLAG_REGEX.test(arg)) at++;
  }
  return input;
}

/** The script in `powershell -Command …` or `cmd /c …`. */
export function findWindowsScript(program: string, args: string[], input: string = ''): ShellScript | undefined {
  const dialect = windowsDialectOf(program);
  if (!dialect) return undefined;
  const text = dialect === 'cmd' ? findCmdScript(args) : findPowerShellScript(program, args, input);
  return text ? { text, dialect } : undefined;
}
