import { posix } from 'node:path';
import { firstChars } from '../base/excerpt.ts';
import { lastPathSegment } from '../base/path.ts';
import { createFileEdit } from '../session/file-edit.ts';
import { type Invocation, operandsOf } from '../session/invocation.ts';
import { parsePatchEdits } from '../session/patch.ts';
import type { FileEdit } from '../session/session.ts';
import { fileKindOf, UNKNOWN_FILE_PATH } from './changes.ts';
import { extractInlineScript, INTERPRETER_PROGRAM_REGEX } from './check-commands.ts';

const FILE_PATH_REGEX = /^[^\s|;]*\.\w+$|(?:^|\/)(?:Makefile|[Jj]ustfile)$/;
const FILE_WRITE_CALL_REGEX =
  /open\([^()\n]{1,200},\s*['"][wa]|\.write_text\(|writeFileSync\(|File\.write\(|inplace ?= ?True/;
const FILE_READ_CALL_REGEX = /\.read(?:_text|lines)?\(|readFileSync\(|fileinput|for \w+ in f\b/;
const QUOTED_PATH_REGEX = /['"]([\w./\\:@[\]-]{1,200}\.\w{1,6})['"]/g;
const SED_SUBSTITUTION_REGEX =
  /(?:^|[;{\s\d/$])s([/|#@,~])((?:\\.|(?!\1)[^\\\n]){0,500})\1((?:\\.|(?!\1)[^\\]){0,1000})\1/g;
const MAX_SED_SCRIPT_LENGTH = 4000;
const FILE_CHANGING_COMMAND_REGEX =
  /^(?:(?:npm|pnpm|yarn|bun|cargo|uv|poetry|bundle|composer|dotnet|dart pub|flutter pub) (?:add|remove|uninstall|update|upgrade|up|version|require|new|init)\b|(?:npm|pnpm) i(?:nstall)? (?:-\S+ )*[@\w]|go (?:get|mod (?:tidy|edit)|generate|fmt)|git (?:merge|rebase|cherry-pick|am|pull|revert)(?: |$)|gofmt .*-w|goimports|gofumpt|black|isort|rustfmt|clang-format .*-i|rubocop .*-[aA]|jscodeshift|codemod|chmod|protoc)|[ :](?:--fix|--write|--autocorrect|fmt|format|fix|generate|gen\.\w+|codegen|makemigrations|spotlessApply)(?: |$)/;

export function isInPlaceSedOrPerl({ program, args }: Invocation): boolean {
  return /^(?:g?sed|perl)$/.test(program) && args.some((arg) => /^(?:-[a-zA-Z0]{0,3}i|--in-place)/.test(arg));
}

/** True for a formatter, a generator, a package manager or a merge. */
export function changesUnnamedFiles({ program, args }: Invocation): boolean {
  const line = firstChars([program, ...args.filter((arg) => !/\s/.test(arg))].join(' '), 200);
  return (
    !/^(?:echo|grep|rg|cat|ls|gh)$|^git (?!merge|rebase|cherry|am|pull|revert)/.test(
      program === 'git' ? line : program,
    ) &&
    !/ --(?:check|dry-run)/.test(line) &&
    FILE_CHANGING_COMMAND_REGEX.test(line)
  );
}

/** The text that a sed script removes and inserts, as far as its patterns show. */
function parseSedBeforeAndAfter(script: string): [before: string, after: string] {
  const unescaped = (text: string): string => text.replaceAll('\\n', '\n').replace(/\\(.)/g, '$1');
  const substitutions = [...script.matchAll(SED_SUBSTITUTION_REGEX)];
  if (substitutions.length > 0) {
    const address = /^\/([^/]{1,200})\//.exec(script)?.[1] ?? '';
    const befores = substitutions.map(([, , from = '']) => (/^[\^$\\s*()]*$/.test(from) ? address : from));
    const afters = substitutions.map(([, , from = '', to = ''], at) =>
      befores[at] === from ? to.replaceAll('&', from) : `${to}${address}`,
    );
    return [unescaped(befores.join('\n')), unescaped(afters.join('\n'))];
  }
  const inserted = /(?:^\d+(?:,\d+)?|\/|\$) ?[aic](?:\\\n?| |(?=[@#]))(.*)$/s.exec(script)?.[1];
  if (inserted !== undefined) return ['', unescaped(inserted)];
  return [/d\}?$/.test(script) ? unescaped(/^\/((?:\\.|[^/\\]){1,200})\//.exec(script)?.[1] ?? '') : '', ''];
}

/** The file that a script rewrites. `isKnown` says whether the session has already mentioned a file. */
export function fileRewrittenBy(script: string, isKnown: (path: string) => boolean): string | undefined {
  if (!FILE_WRITE_CALL_REGEX.test(script) || !FILE_READ_CALL_REGEX.test(script)) return undefined;
  return pathsQuotedIn(script).find((path) => fileKindOf(path) === 'code' && isKnown(path));
}

function pathsQuotedIn(script: string): string[] {
  return [...script.matchAll(QUOTED_PATH_REGEX)].map((match) => match[1] ?? '');
}

/** A folder or a glob may also contain code. */
function mayBeCode(path: string): boolean {
  return path !== '' && (fileKindOf(path) !== 'text' || !FILE_PATH_REGEX.test(path));
}

function moveOrCopyEdits({ program, args }: Invocation, operands: string[]): FileEdit[] {
  const target = operands.at(-1) ?? '';
  const moves = program === 'mv' || args[0] === 'mv';
  return operands.slice(0, -1).flatMap((source) => {
    const isFolder = !FILE_PATH_REGEX.test(target) && FILE_PATH_REGEX.test(source);
    const copy = createFileEdit(isFolder ? posix.join(target, lastPathSegment(source)) : target, 'write');
    return moves ? [createFileEdit(source, 'delete'), copy] : [copy];
  });
}

/** The file edits made by one invocation. Paths are returned as written in the command. */
export function inferShellEdits(invocation: Invocation): FileEdit[] {
  const { program, args, writes, input, appends } = invocation;
  const operands = operandsOf(invocation);
  const verb = program === 'git' && !args.includes('--cached') ? operands.shift() : program;
  if (isInPlaceSedOrPerl(invocation)) {
    const files = operands.filter((operand) => FILE_PATH_REGEX.test(operand) && !/^s\W/.test(operand));
    const scripts = operands
      .filter((operand) => !files.includes(operand))
      .map((each) => parseSedBeforeAndAfter(firstChars(each, MAX_SED_SCRIPT_LENGTH)));
    const [before, after] = [0, 1].map((side) =>
      scripts
        .map((texts) => texts[side])
        .join('\n')
        .trim(),
    );
    // With `find … | xargs sed -i`, the files are not named.
    return (files.length > 0 ? files : [UNKNOWN_FILE_PATH]).map((path) =>
      createFileEdit(path, 'update', before, after),
    );
  }
  if (verb === 'rm' || verb === 'unlink' || verb === 'truncate')
    return operands.filter(mayBeCode).map((path) => createFileEdit(path, 'delete'));
  if (program === 'find' && args.includes('-delete')) {
    const name = args.includes('-name') ? (args[args.indexOf('-name') + 1] ?? '') : '';
    return mayBeCode(name) ? [createFileEdit(posix.join(args[0] ?? '.', name), 'delete')] : [];
  }
  if (program === 'touch')
    return operands.filter((path) => fileKindOf(path) === 'code').map((path) => createFileEdit(path, 'write'));
  if (verb === 'mv' || program === 'cp')
    return moveOrCopyEdits(invocation, operands).filter(({ path }) => fileKindOf(path) !== 'text');
  if (
    program === 'find' &&
    args.some((arg) => /^(?:-i|-pi)/.test(arg)) &&
    args.some((arg) => /^(?:sed|perl)$/.test(arg))
  )
    return [createFileEdit(UNKNOWN_FILE_PATH, 'update')];
  if (program === 'git' ? verb === 'apply' && !args.includes('--check') : /^(?:apply_)?patch$/.test(program)) {
    const edits = args.includes('-R') ? [] : parsePatchEdits(input || (args[0] ?? ''));
    return edits.length > 0 ? edits : [createFileEdit(UNKNOWN_FILE_PATH, 'update')];
  }
  if (program === 'npm' && args[0] === 'pkg' && args[1] === 'set')
    return [
      createFileEdit(
        'package.json',
        'update',
        '',
        args
          .slice(2)
          .join('\n')
          .replace(/^scripts\.([\w:]+)=(.*)/gm, '"$1": "$2"'),
      ),
    ];
  const script = INTERPRETER_PROGRAM_REGEX.test(program) ? extractInlineScript(invocation) : '';
  if (FILE_WRITE_CALL_REGEX.test(script)) {
    const paths = pathsQuotedIn(script);
    const path = paths.find((each) => fileKindOf(each) !== 'text') ?? paths[0];
    return path === undefined ? [] : [createFileEdit(path, 'update', '', script)];
  }
  const text = input || (/^(?:echo|printf)$/.test(program) ? operands.join(' ').replaceAll('\\n', '\n') : '');
  const files = program === 'tee' ? operands.filter((operand) => FILE_PATH_REGEX.test(operand)) : writes;
  return files.map((path) => createFileEdit(path, appends || args.includes('-a') ? 'update' : 'write', '', text));
}
