import { digest } from '../base/digest.ts';
import { firstChars } from '../base/excerpt.ts';
import { asNonEmptyString, asObjects, asText, type JsonObject } from '../base/json.ts';
import { createFileEdit } from '../session/file-edit.ts';
import type { Invocation } from '../session/invocation.ts';
import { type Hunk, joinHunks, parseHunks, parsePatchEdits, pathsInPatch } from '../session/patch.ts';
import { type FileEdit, MAX_DESCRIPTION_LENGTH, type ReplacementHashes, type ToolCall } from '../session/session.ts';
import { parseShellAs } from '../session/shell.ts';
import { findWindowsScript, type ShellDialect, windowsDialectOf } from '../session/shell-dialect.ts';
import { stringifyWithDepthLimit } from './input/limits.ts';
import { classifyTool } from './tool-kinds.ts';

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
const WRITTEN_TEXT_KEYS = [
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
const READ_RANGE_KEYS = ['offset', 'limit', 'start_line', 'end_line', 'view_range', 'pages'];
const DESCRIPTION_KEYS = [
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
const COMMENT_MARKER_REGEX = /\/\/|# |\* /;
const MAX_UNHASHED_SIGNATURE_LENGTH = 400;

const SHELL_WRAPPER_REGEX = /^(?:\S*[\\/])?(?:ba|z|da)?sh -l?c$/;

function firstStringField(input: JsonObject, keys: string[]): string | null {
  for (const key of keys) {
    const value = asNonEmptyString(input[key]);
    if (value !== null) return value;
  }
  return null;
}

/** Code tools take `code` and `language`. Code that is not a shell script becomes its interpreter's stdin. */
function codeAsCommand({ code, language }: JsonObject): string | null {
  if (typeof code !== 'string') return null;
  const name = asText(language).toLowerCase();
  if (/^(?:(?:ba|z|pw)?sh|(?:power)?shell)$/.test(name) || (name === '' && !/\b(?:import|print|require)\b/.test(code)))
    return code;
  return `${/^(?:node|[jt]s|javascript|typescript)/.test(name) ? 'node' : 'python'} - <<'END_OF_CODE'\n${code}\nEND_OF_CODE`;
}

/** `dialect` is set only if the call names its shell. */
function extractShellScript(input: JsonObject): { text: string | null; dialect?: ShellDialect } {
  const command = input.command ?? input.cmd ?? input.script ?? input.input ?? input.keystrokes ?? codeAsCommand(input);
  if (!Array.isArray(command))
    return { text: asNonEmptyString(command), dialect: windowsDialectOf(asText(input.shell ?? input.language)) };
  const words = command.map(asText);
  if (SHELL_WRAPPER_REGEX.test(words.slice(0, -1).join(' '))) return { text: words.at(-1) ?? null };
  const quoted = words.map((word) => (/^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`));
  return findWindowsScript(words[0] ?? '', words.slice(1)) ?? { text: quoted.join(' '), dialect: 'bash' };
}

export function extractShellCommand(input: JsonObject): string | null {
  return extractShellScript(input).text;
}

function dialectOfTool(tool: string): ShellDialect | undefined {
  return tool === 'PowerShell' ? 'claude-powershell' : windowsDialectOf(tool.split(/__|\./).pop() ?? '');
}

/** The patch in a shell command that only runs `apply_patch`, which is one way that Codex's models edit. */
function findApplyPatchText(invocations: Invocation[]): string | null {
  const [only, ...others] = invocations.filter(({ program }) => program !== 'cd');
  return only?.program === 'apply_patch' && others.length === 0 ? only.input || (only.args[0] ?? '') : null;
}

/** Yields lines without their comments. It is lazy because most edits differ in the first few lines. */
function* linesWithoutComments(code: string): Generator<string> {
  for (const line of code.split('\n')) {
    const bare = line.replace(/(?:^|\s)(?:\/\/|# ).*/, '').trimEnd();
    if (!/^(?:$|\/\*\*$|\*\/$|\* \w+ \w+ )/.test(bare.trimStart())) yield bare;
  }
}

function differsOnlyInComments(before: string, after: string): boolean {
  if (!COMMENT_MARKER_REGEX.test(before) && !COMMENT_MARKER_REGEX.test(after)) return false;
  const later = linesWithoutComments(after);
  for (const line of linesWithoutComments(before)) if (line !== later.next().value) return false;
  return later.next().done === true;
}

function extractHunks(input: JsonObject, patch: string | null): Hunk[] {
  const changes = [input, ...asObjects(input.edits)].flatMap((edit) => {
    const before = edit.old_string ?? edit.old_str ?? edit.oldText ?? edit.oldString ?? edit.old;
    const after = edit.new_string ?? edit.new_str ?? edit.newText ?? edit.newString ?? edit.new;
    return typeof before === 'string' && typeof after === 'string' ? [{ before, after }] : [];
  });
  return patch === null ? changes : [...changes, ...parseHunks(patch)];
}

function hashReplacement({ before, after }: Hunk): ReplacementHashes {
  return { before: digest(before), after: digest(after), onlyComments: differsOnlyInComments(before, after) };
}

function extractWrittenTexts(input: JsonObject, patch: string | null): string[] {
  const added = parseHunks(patch ?? '').flatMap(({ after }) => after || []);
  return [
    ...[input, ...asObjects(input.edits)].flatMap((edit) => firstStringField(edit, WRITTEN_TEXT_KEYS) ?? []),
    ...added,
  ];
}

function extractFileEdits(
  tool: string,
  input: JsonObject,
  path: string | null,
  patch: string | null,
  hunks: Hunk[],
): FileEdit[] {
  if (path === null) return parsePatchEdits(patch ?? '');
  if (/delete/i.test(tool)) return [createFileEdit(path, 'delete')];
  if (hunks.length > 0) return [createFileEdit(path, 'update', joinHunks(hunks, 'before'), joinHunks(hunks, 'after'))];
  const isWhole = /write|create|save/i.test(`${tool} ${asText(input.command)}`);
  return [createFileEdit(path, isWhole ? 'write' : 'update', '', firstStringField(input, WRITTEN_TEXT_KEYS) ?? '')];
}

function serialiseToolInput(input: JsonObject): string {
  return stringifyWithDepthLimit(
    Object.keys(input)
      .filter((key) => !KEYS_IGNORED_IN_SIGNATURE.has(key))
      .sort()
      .map((key) => [key, input[key]]),
  );
}

export function toolCallSignature(
  tool: string,
  input: JsonObject,
  requestText: string = serialiseToolInput(input),
): string {
  return requestText.length <= MAX_UNHASHED_SIGNATURE_LENGTH ? tool + requestText : digest(tool, requestText);
}

export function parseToolCall(tool: string, input: JsonObject, keepsWritten: boolean): ToolCall {
  const { kind, waitsForUser, impliedCommand } = classifyTool(tool);
  const script = kind === 'shell' ? extractShellScript(input) : null;
  const line = script && (script.text ?? impliedCommand);
  const programs = line === null ? [] : parseShellAs(line, script?.dialect ?? dialectOfTool(tool));
  // Anthropic's text editor is one tool that both views and edits.
  const isView = kind === 'edit' && input.command === 'view';
  const patch = kind === 'edit' ? firstStringField(input, PATCH_KEYS) : findApplyPatchText(programs);
  const toolKind = isView ? 'read' : patch === null ? kind : 'edit';
  const command = toolKind === 'shell' ? line : null;
  const path = firstStringField(input, PATH_KEYS);
  const paths = path !== null ? [path] : patch === null ? [] : pathsInPatch(patch);
  const summary = toolKind === 'read' || toolKind === 'edit' ? null : firstStringField(input, DESCRIPTION_KEYS);
  const hunks = toolKind === 'edit' ? extractHunks(input, patch) : [];
  const requestText = serialiseToolInput(input);
  return {
    tool,
    toolKind,
    description: firstChars(command ?? summary ?? paths.join(', '), MAX_DESCRIPTION_LENGTH),
    signature: toolCallSignature(tool, input, requestText),
    command,
    invocations: command === null ? [] : programs,
    folder: toolKind === 'shell' ? firstStringField(input, FOLDER_KEYS) : null,
    paths,
    ranged: READ_RANGE_KEYS.some((key) => input[key] !== undefined && input[key] !== null),
    replacements: hunks.map(hashReplacement),
    edits: toolKind === 'edit' ? extractFileEdits(tool, input, path, patch, hunks) : [],
    written: toolKind === 'edit' && keepsWritten ? extractWrittenTexts(input, patch) : [],
    waitsForUser,
    inputLength: requestText.length,
  };
}
