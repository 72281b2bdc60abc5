import { digest } from '../base/digest.ts';
import { head } from '../base/excerpt.ts';
import { asObjects, asString, asText, type JsonObject } from '../base/json.ts';
import { fileEdit } from '../session/file-edit.ts';
import type { Invocation } from '../session/invocation.ts';
import { editsInPatch, type Hunk, hunksOf, joinHunks, pathsInPatch } from '../session/patch.ts';
import { type FileEdit, MAX_DESCRIPTION_LENGTH, type Replacement, type ToolCall } from '../session/session.ts';
import { parseShell } from '../session/shell.ts';
import { toJson } from './input/limits.ts';
import { toolInfoOf } from './tool-kinds.ts';

const PATH_KEYS = [
  'file_path',
  'path',
  'notebook_path',
  'relative_path',
  'filename',
  'file',
  'filePath',
  'target_file',
  'absolute_path',
  'dir_path',
];
const PATCH_KEYS = ['patch', 'patchText', 'input', 'diff'];
const WRITTEN_KEYS = [
  'new_string',
  'new_str',
  'newText',
  'newString',
  'new',
  'new_source',
  'content',
  'contents',
  'file_text',
  'insert_text',
  'text',
  'body',
  'repl',
];
const FOLDER_KEYS = ['workdir', 'cwd', 'directory', 'dir_path', 'working_directory'];
const RANGE_KEYS = ['offset', 'limit', 'start_line', 'end_line', 'view_range', 'pages'];
const SUMMARY_KEYS = [
  'pattern',
  'glob_pattern',
  'query',
  'description',
  'url',
  'skill',
  'subject',
  'name',
  'prompt',
  'message',
];
/** The model often changes these when it retries the same call. */
const KEYS_IGNORED_IN_SIGNATURE = new Set([
  'description',
  'instruction',
  'justification',
  'timeout',
  'timeout_ms',
  'yield_time_ms',
  'max_output_tokens',
  'initial_wait',
]);
const COMMENT_MARK = /\/\/|# |\* /;
const MAX_UNHASHED_SIGNATURE_LENGTH = 400;

const SHELL_SCRIPT = /^(?:\S*[\\/])?(?:(?:ba|z|da)?sh -l?c|(?:powershell|pwsh)(?:\.exe)? (?:-NoProfile )?-Command)$/;

function firstString(input: JsonObject, keys: string[]): string | null {
  for (const key of keys) {
    const value = asString(input[key]);
    if (value !== null) return value;
  }
  return null;
}

/** Code tools take `code` and `language`. Code that is not a shell script becomes its interpreter's stdin. */
function codeAsCommand({ code, language }: JsonObject): string | null {
  if (typeof code !== 'string') return null;
  const name = asText(language).toLowerCase();
  if (/^(?:(?:ba|z)?sh|shell)$/.test(name) || (name === '' && !/\b(?:import|print|require)\b/.test(code))) return code;
  return `${/^(?:node|[jt]s|javascript|typescript)/.test(name) ? 'node' : 'python'} - <<'END_OF_CODE'\n${code}\nEND_OF_CODE`;
}

export function commandOf(input: JsonObject): string | null {
  const command = input.command ?? input.cmd ?? input.script ?? input.input ?? input.keystrokes ?? codeAsCommand(input);
  if (!Array.isArray(command)) return asString(command);
  const words = command.map(asText);
  if (SHELL_SCRIPT.test(words.slice(0, -1).join(' '))) return words.at(-1) ?? null;
  return words.map((word) => (/^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

/** Codex's models can also run `apply_patch` as a shell command, which counts as an edit. */
function patchRunBy(invocations: Invocation[]): string | null {
  const [only, ...others] = invocations.filter(({ program }) => program !== 'cd');
  return only?.program === 'apply_patch' && others.length === 0 ? only.input || (only.args[0] ?? '') : null;
}

/** Yields lines without their comments. It is lazy because most edits differ in the first few lines. */
function* codeLines(code: string): Generator<string> {
  for (const line of code.split('\n')) {
    const bare = line.replace(/(?:^|\s)(?:\/\/|# ).*/, '').trimEnd();
    if (!/^(?:$|\/\*\*$|\*\/$|\* \w+ \w+ )/.test(bare.trimStart())) yield bare;
  }
}

function differsOnlyInComments(before: string, after: string): boolean {
  if (!COMMENT_MARK.test(before) && !COMMENT_MARK.test(after)) return false;
  const later = codeLines(after);
  for (const line of codeLines(before)) if (line !== later.next().value) return false;
  return later.next().done === true;
}

function changesIn(input: JsonObject, patch: string | null): Hunk[] {
  const changes = [input, ...asObjects(input.edits)].flatMap((edit) => {
    const before = edit.old_string ?? edit.old_str ?? edit.oldText ?? edit.oldString ?? edit.old;
    const after = edit.new_string ?? edit.new_str ?? edit.newText ?? edit.newString ?? edit.new;
    return typeof before === 'string' && typeof after === 'string' ? [{ before, after }] : [];
  });
  return patch === null ? changes : [...changes, ...hunksOf(patch)];
}

function replacementOf({ before, after }: Hunk): Replacement {
  return { before: digest(before), after: digest(after), onlyComments: differsOnlyInComments(before, after) };
}

function writtenTextsOf(input: JsonObject, patch: string | null): string[] {
  const added = hunksOf(patch ?? '').flatMap(({ after }) => after || []);
  return [...[input, ...asObjects(input.edits)].flatMap((edit) => firstString(edit, WRITTEN_KEYS) ?? []), ...added];
}

function fileEditsOf(
  tool: string,
  input: JsonObject,
  path: string | null,
  patch: string | null,
  hunks: Hunk[],
): FileEdit[] {
  if (path === null) return editsInPatch(patch ?? '');
  if (/delete/i.test(tool)) return [fileEdit(path, 'delete')];
  if (hunks.length > 0) return [fileEdit(path, 'update', joinHunks(hunks, 'before'), joinHunks(hunks, 'after'))];
  const isWhole = /write|create|save/i.test(`${tool} ${asText(input.command)}`);
  return [fileEdit(path, isWhole ? 'write' : 'update', '', firstString(input, WRITTEN_KEYS) ?? '')];
}

function requestTextOf(input: JsonObject): string {
  return toJson(
    Object.keys(input)
      .filter((key) => !KEYS_IGNORED_IN_SIGNATURE.has(key))
      .sort()
      .map((key) => [key, input[key]]),
  );
}

export function signatureOf(tool: string, input: JsonObject, requestText: string = requestTextOf(input)): string {
  return requestText.length <= MAX_UNHASHED_SIGNATURE_LENGTH ? tool + requestText : digest(tool, requestText);
}

export function toolCallOf(tool: string, input: JsonObject, keepsWritten: boolean): ToolCall {
  const { kind, waitsForUser, impliedCommand } = toolInfoOf(tool);
  const line = kind === 'shell' ? (commandOf(input) ?? impliedCommand) : null;
  const programs = line === null ? [] : parseShell(line);
  // Anthropic's text editor is one tool that both views and edits.
  const isView = kind === 'edit' && input.command === 'view';
  const patch = kind === 'edit' ? firstString(input, PATCH_KEYS) : patchRunBy(programs);
  const toolKind = isView ? 'read' : patch === null ? kind : 'edit';
  const command = toolKind === 'shell' ? line : null;
  const path = firstString(input, PATH_KEYS);
  const paths = path !== null ? [path] : patch === null ? [] : pathsInPatch(patch);
  const summary = toolKind === 'read' || toolKind === 'edit' ? null : firstString(input, SUMMARY_KEYS);
  const hunks = toolKind === 'edit' ? changesIn(input, patch) : [];
  const requestText = requestTextOf(input);
  return {
    tool,
    toolKind,
    description: head(command ?? summary ?? paths.join(', '), MAX_DESCRIPTION_LENGTH),
    signature: signatureOf(tool, input, requestText),
    command,
    invocations: command === null ? [] : programs,
    folder: toolKind === 'shell' ? firstString(input, FOLDER_KEYS) : null,
    paths,
    ranged: RANGE_KEYS.some((key) => input[key] !== undefined && input[key] !== null),
    replacements: hunks.map(replacementOf),
    edits: toolKind === 'edit' ? fileEditsOf(tool, input, path, patch, hunks) : [],
    written: toolKind === 'edit' && keepsWritten ? writtenTextsOf(input, patch) : [],
    waitsForUser,
    inputLength: requestText.length,
  };
}
