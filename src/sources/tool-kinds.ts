import type { ToolKind } from '../session/session.ts';

/** Matches the tools of each kind, by name in lower case with separators and any MCP server prefix removed. */
const TOOL_NAME_REGEXES: [ToolKind, RegExp][] = [
  [
    'shell',
    /^(?:bash|sh|shell|powershell|terminal|exec|execute|run|cmd|(?:run|exec|execute|shell|bash)(?:shell|terminal|bash)?(?:command|cmd)?|(?:run|exec|execute)(?:code|script|ipythoncell)|\w*(?:sandbox|container|docker|devbox|shell)(?:exec|execute|run)(?:command)?|startprocess|(?:run|exec|execute)(?:command)?in(?:terminal|container|sandbox|shell|pod)|localshell|runtests?)$/,
  ],
  ['read', /^(?:read|view|cat|(?:read|view|open|get)(?:text)?file|fileread|notebookread|readmanyfiles)$/],
  [
    'edit',
    /^(?:edit|multiedit|write|notebookedit|editnotebook|patch|patchmany|hashlineedit|applypatch|applydiff|create|save|append|replace|delete|(?:edit|write|writeto|create|createtext|update|patch|save|delete|replacein)file|file(?:edit|write)|strreplace(?:basededittool|editor)?|searchreplace|replace(?:content|symbolbody|regex|stringinfile)|insert(?:after|before)symbol)$/,
  ],
  [
    'search',
    /^(?:grep|glob|ls|list|find|search|rg|ripgrep|lsp|list(?:dir|directory|files)|(?:grep|file|code|codebase|semantic)search|search(?:files?|code|forpattern|filecontent)|(?:find|grep)files?|find(?:symbol|referencingsymbols)|getsymbolsoverview|outline)$/,
  ],
  [
    'agent',
    /^(?:task|agent|subagent|(?:spawn|dispatch|invoke|delegateto)agent|sessionsspawn|codebaseinvestigator|generalist|workflow)$/,
  ],
];

const USER_INPUT_TOOL_REGEX =
  /^(?:ask(?:user|question|userquestion|followupquestion)|question|requestuserinput|exitplanmode|enterplanmode)$/;

export interface ToolInfo {
  kind: ToolKind;
  waitsForUser: boolean;
  /** The command to assume for a tool that takes none, such as `run_tests`. */
  impliedCommand: string | null;
}

/** Worth caching because a log has few tools and many calls. */
const toolInfoCache = new Map<string, ToolInfo>();
const MAX_CACHE_SIZE = 1000;

export function classifyTool(tool: string): ToolInfo {
  const cached = toolInfoCache.get(tool);
  if (cached) return cached;
  const name = (tool.split(/__|\./).pop() ?? '').toLowerCase().replace(/[^a-z]/g, '');
  const info = {
    kind: TOOL_NAME_REGEXES.find(([, names]) => names.test(name))?.[0] ?? 'other',
    waitsForUser: USER_INPUT_TOOL_REGEX.test(name),
    impliedCommand: name.startsWith('runtest') ? 'run-tests' : null,
  };
  if (toolInfoCache.size < MAX_CACHE_SIZE) toolInfoCache.set(tool, info);
  return info;
}
