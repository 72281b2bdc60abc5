import { digest } from '../base/digest.ts';
import { head } from '../base/excerpt.ts';
import { asObjects, asString, asText, type JsonObject } from '../base/json.ts';
import type { Replacement, ToolCall, ToolKind } from '../session/session.ts';
import { parseShell } from '../session/shell.ts';

/** Tool names in lower case with separators and any MCP server prefix removed. */
const KIND_NAMES: [ToolKind, RegExp][] = [
  [
    'shell',
    /^(?:bash|sh|shell|powershell|terminal|exec|execute|run|cmd|(?:run|exec|execute|shell|bash)(?:shell|terminal|bash)?(?:command|cmd)?|runinterminal|localshell|runtests?)$/,
  ],
  ['read', /^(?:read|view|cat|(?:read|view|open|get)(?:text)?file|fileread|notebookread|readmanyfiles)$/],
  [
    'edit',
    /^(?:edit|multiedit|write|notebookedit|patch|applypatch|applydiff|create|save|replace|(?:edit|write|writeto|create|createtext|update|patch|save|delete|replacein)file|file(?:edit|write)|strreplace(?:basededittool|editor)?|searchreplace|replace(?:content|symbolbody|regex|stringinfile)|insert(?:after|before)symbol)$/,
  ],
  [
    'search',
    /^(?:grep|glob|ls|find|search|rg|ripgrep|lsp|list(?:dir|directory|files)|(?:grep|file|code|codebase|semantic)search|search(?:files?|code|forpattern|filecontent)|find(?:files?|symbol|referencingsymbols)|getsymbolsoverview|outline)$/,
  ],
  ['agent', /^(?:task|agent|subagent|spawnagent|dispatchagent|workflow)$/],
];

const PERSON_TOOLS = /^(?:askuser(?:question)?|askfollowupquestion|exitplanmode|enterplanmode)$/;
const PATH_KEYS = [
  'file_path',
  'path',
  'notebook_path',
  'relative_path',
  'filename',
  'file',
  'filePath',
  'target_file',
];
const PATCH_KEYS = ['patch', 'input', 'diff'];
const WRITTEN_KEYS = [
  'new_string',
  'new_str',
  'newText',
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
const RANGE_KEYS = ['offset', 'limit', 'start_line', 'end_line', 'view_range', 'pages'];
const SUMMARY_KEYS = ['pattern', 'query', 'description', 'url', 'skill', 'subject', 'name', 'prompt'];
const PATCH_TARGET = /^(?:\*\*\* (?:Update|Add|Delete) File: |\+\+\+ b\/)(.+)$/gm;
/** The model rewords these when it retries, and the call is still the same. */
const RETRY_DETAILS = new Set(['description', 'timeout']);
const LONGEST_PLAIN_SIGNATURE = 400;
const LONGEST_DESCRIPTION = 2000;

function firstString(input: JsonObject, keys: string[]): string | null {
  return asString(input[keys.find((key) => asString(input[key]) !== null) ?? '']);
}

function commandOf(input: JsonObject): string | null {
  const command = input.command ?? input.cmd ?? input.script ?? input.input;
  if (!Array.isArray(command)) return asString(command);
  return command
    .map(asText)
    .map((word) => (/^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(' ');
}

function pathsOf(input: JsonObject, toolKind: ToolKind): string[] {
  const path = firstString(input, PATH_KEYS);
  if (path !== null) return [path];
  const patch = toolKind === 'edit' ? firstString(input, PATCH_KEYS) : null;
  return [...(patch ?? '').matchAll(PATCH_TARGET)].map((match) => match[1] ?? '');
}

function withoutComments(code: string): string {
  return code
    .split('\n')
    .map((line) => line.replace(/(?:^|\s)(?:\/\/|# ).*/, '').trimEnd())
    .filter((line) => !/^\s*(?:$|\/\*\*$|\*\/$|\* \w+ \w+ )/.test(line))
    .join('\n');
}

function differsOnlyInComments(before: string, after: string): boolean {
  return /\/\/|# |\* /.test(before + after) && withoutComments(before) === withoutComments(after);
}

function replacementsOf(input: JsonObject): Replacement[] {
  return [input, ...asObjects(input.edits)].flatMap((edit) => {
    const before = edit.old_string ?? edit.old_str ?? edit.oldText ?? edit.old;
    const after = edit.new_string ?? edit.new_str ?? edit.newText ?? edit.new;
    return typeof before === 'string' && typeof after === 'string'
      ? [
          {
            before: digest(before),
            after: digest(after),
            onlyComments: differsOnlyInComments(before, after),
          },
        ]
      : [];
  });
}

function writtenBy(input: JsonObject): string[] {
  const added = firstString(input, PATCH_KEYS)?.match(/(?<=^\+)(?!\+\+ ).*/gm) ?? [];
  return [...[input, ...asObjects(input.edits)].flatMap((edit) => firstString(edit, WRITTEN_KEYS) ?? []), ...added];
}

function kindOf(name: string, input: JsonObject): ToolKind {
  const kind = KIND_NAMES.find(([, names]) => names.test(name))?.[0] ?? 'other';
  // Anthropic's text editor is one tool that both views and edits.
  return kind === 'edit' && input.command === 'view' ? 'read' : kind;
}

export function toolCallOf(tool: string, input: JsonObject): ToolCall {
  const name = (tool.split(/__|\./).pop() ?? '').toLowerCase().replace(/[^a-z]/g, '');
  const toolKind = kindOf(name, input);
  const command = toolKind === 'shell' ? (commandOf(input) ?? (name.startsWith('runtest') ? 'run-tests' : null)) : null;
  const paths = pathsOf(input, toolKind);
  const summary = toolKind === 'read' || toolKind === 'edit' ? null : firstString(input, SUMMARY_KEYS);
  const requestText = JSON.stringify(
    Object.keys(input)
      .sort()
      .map((key) => (RETRY_DETAILS.has(key) ? null : [key, input[key]]))
      .filter(Boolean),
  );
  return {
    tool,
    toolKind,
    description: head(command ?? summary ?? paths.join(', '), LONGEST_DESCRIPTION),
    signature: requestText.length <= LONGEST_PLAIN_SIGNATURE ? tool + requestText : digest(tool, requestText),
    command,
    invocations: command === null ? [] : parseShell(command),
    paths,
    ranged: RANGE_KEYS.some((key) => input[key] !== undefined && input[key] !== null),
    replacements: toolKind === 'edit' ? replacementsOf(input) : [],
    written: toolKind === 'edit' ? writtenBy(input) : [],
    waitsForPerson: PERSON_TOOLS.test(name),
    inputLength: requestText.length,
  };
}
