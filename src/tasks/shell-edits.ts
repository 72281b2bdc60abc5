import { posix } from 'node:path';
import { head } from '../base/excerpt.ts';
import { lastPathSegment } from '../base/path.ts';
import { fileEdit } from '../session/file-edit.ts';
import { type Invocation, operandsOf } from '../session/invocation.ts';
import { editsInPatch } from '../session/patch.ts';
import type { FileEdit } from '../session/session.ts';
import { fileKindOf, UNNAMED_CODE } from './changes.ts';
import { INTERPRETERS, inlineScript } from './check-commands.ts';

const FILE_NAME = /^[^\s|;]*\.\w+$|(?:^|\/)(?:Makefile|[Jj]ustfile)$/;
const SCRIPT_WRITES = /open\([^()\n]{1,200},\s*['"][wa]|\.write_text\(|writeFileSync\(|File\.write\(|inplace ?= ?True/;
const SCRIPT_READS = /\.read(?:_text|lines)?\(|readFileSync\(|fileinput|for \w+ in f\b/;
const QUOTED_PATH = /['"]([\w./\\:@[\]-]{1,200}\.\w{1,6})['"]/g;
const SUBSTITUTION = /(?:^|[;{\s\d/$])s([/|#@,~])((?:\\.|(?!\1)[^\\\n]){0,500})\1((?:\\.|(?!\1)[^\\]){0,1000})\1/g;
const MAX_SED_SCRIPT_LENGTH = 4000;
const CHANGES_FILES =
  /^(?:(?:npm|pnpm|yarn|bun|cargo|uv|poetry|bundle|composer|dotnet|dart pub|flutter pub) (?:add|remove|uninstall|update|upgrade|up|version|require|new|init)\b|(?:npm|pnpm) i(?:nstall)? (?:-\S+ )*[@\w]|go (?:get|mod (?:tidy|edit)|generate|fmt)|git (?:merge|rebase|cherry-pick|am|pull|revert)(?: |$)|gofmt .*-w|goimports|gofumpt|black|isort|rustfmt|clang-format .*-i|rubocop .*-[aA]|jscodeshift|codemod|chmod|protoc)|[ :](?:--fix|--write|--autocorrect|fmt|format|fix|generate|gen\.\w+|codegen|makemigrations|spotlessApply)(?: |$)/;

export function editsInPlace({ program, args }: Invocation): boolean {
  return /^(?:g?sed|perl)$/.test(program) && args.some((arg) => /^(?:-[a-zA-Z0]{0,3}i|--in-place)/.test(arg));
}

/** True for a formatter, a generator, a package manager or a merge. */
export function changesUnnamedFiles({ program, args }: Invocation): boolean {
  const line = head([program, ...args.filter((arg) => !/\s/.test(arg))].join(' '), 200);
  return (
    !/^(?:echo|grep|rg|cat|ls|gh)$|^git (?!merge|rebase|cherry|am|pull|revert)/.test(
      program === 'git' ? line : program,
    ) &&
    !/ --(?:check|dry-run)/.test(line) &&
    CHANGES_FILES.test(line)
  );
}

/** The text that a sed script removes and inserts, as far as its patterns show. */
function sedTexts(script: string): [before: string, after: string] {
  const unescaped = (text: string): string => text.replaceAll('\\n', '\n').replace(/\\(.)/g, '$1');
  const substitutions = [...script.matchAll(SUBSTITUTION)];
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
  if (!SCRIPT_WRITES.test(script) || !SCRIPT_READS.test(script)) return undefined;
  return pathsQuotedIn(script).find((path) => fileKindOf(path) === 'code' && isKnown(path));
}

function pathsQuotedIn(script: string): string[] {
  return [...script.matchAll(QUOTED_PATH)].map((match) => match[1] ?? '');
}

/** A folder or a glob may also contain code. */
function mayBeCode(path: string): boolean {
  return path !== '' && (fileKindOf(path) !== 'text' || !FILE_NAME.test(path));
}

function movedFiles({ program, args }: Invocation, operands: string[]): FileEdit[] {
  const target = operands.at(-1) ?? '';
  const moves = program === 'mv' || args[0] === 'mv';
  return operands.slice(0, -1).flatMap((source) => {
    const isFolder = !FILE_NAME.test(target) && FILE_NAME.test(source);
    const copy = fileEdit(isFolder ? posix.join(target, lastPathSegment(source)) : target, 'write');
    return moves ? [fileEdit(source, 'delete'), copy] : [copy];
  });
}

/** The file edits made by one invocation. Paths are returned as written in the command. */
export function editsByProgram(invocation: Invocation): FileEdit[] {
  const { program, args, writes, input, appends } = invocation;
  const operands = operandsOf(invocation);
  const verb = program === 'git' && !args.includes('--cached') ? operands.shift() : program;
  if (editsInPlace(invocation)) {
    const files = operands.filter((operand) => FILE_NAME.test(operand) && !/^s\W/.test(operand));
    const scripts = operands
      .filter((operand) => !files.includes(operand))
      .map((each) => sedTexts(head(each, MAX_SED_SCRIPT_LENGTH)));
    const [before, after] = [0, 1].map((side) =>
      scripts
        .map((texts) => texts[side])
        .join('\n')
        .trim(),
    );
    // With `find … | xargs sed -i`, the files are not named.
    return (files.length > 0 ? files : [UNNAMED_CODE]).map((path) => fileEdit(path, 'update', before, after));
  }
  if (verb === 'rm' || verb === 'unlink' || verb === 'truncate')
    return operands.filter(mayBeCode).map((path) => fileEdit(path, 'delete'));
  if (program === 'find' && args.includes('-delete')) {
    const name = args.includes('-name') ? (args[args.indexOf('-name') + 1] ?? '') : '';
    return mayBeCode(name) ? [fileEdit(posix.join(args[0] ?? '.', name), 'delete')] : [];
  }
  if (program === 'touch')
    return operands.filter((path) => fileKindOf(path) === 'code').map((path) => fileEdit(path, 'write'));
  if (verb === 'mv' || program === 'cp')
    return movedFiles(invocation, operands).filter(({ path }) => fileKindOf(path) !== 'text');
  if (
    program === 'find' &&
    args.some((arg) => /^(?:-i|-pi)/.test(arg)) &&
    args.some((arg) => /^(?:sed|perl)$/.test(arg))
  )
    return [fileEdit(UNNAMED_CODE, 'update')];
  if (program === 'git' ? verb === 'apply' && !args.includes('--check') : /^(?:apply_)?patch$/.test(program)) {
    const edits = args.includes('-R') ? [] : editsInPatch(input || (args[0] ?? ''));
    return edits.length > 0 ? edits : [fileEdit(UNNAMED_CODE, 'update')];
  }
  if (program === 'npm' && args[0] === 'pkg' && args[1] === 'set')
    return [
      fileEdit(
        'package.json',
        'update',
        '',
        args
          .slice(2)
          .join('\n')
          .replace(/^scripts\.([\w:]+)=(.*)/gm, '"$1": "$2"'),
      ),
    ];
  const script = INTERPRETERS.test(program) ? inlineScript(invocation) : '';
  if (SCRIPT_WRITES.test(script)) {
    const paths = pathsQuotedIn(script);
    const path = paths.find((each) => fileKindOf(each) !== 'text') ?? paths[0];
    return path === undefined ? [] : [fileEdit(path, 'update', '', script)];
  }
  const text = input || (/^(?:echo|printf)$/.test(program) ? operands.join(' ').replaceAll('\\n', '\n') : '');
  const files = program === 'tee' ? operands.filter((operand) => FILE_NAME.test(operand)) : writes;
  return files.map((path) => fileEdit(path, appends || args.includes('-a') ? 'update' : 'write', '', text));
}
