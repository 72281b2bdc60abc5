import type { ToolKind } from '../session/session.ts';

/** Tool names in lower case with separators and any MCP server prefix removed. */
const KIND_NAMES: [ToolKind, RegExp][] = [
  [
    'shell',
    /^(?:bash|sh|shell|powershell|terminal|exec|execute|run|cmd|(?:run|exec|execute|shell|bash)(?:shell|terminal|bash)?(?:command|cmd)?|(?:run|exec|execute)(?:code|script|ipythoncell)|\w*(?:sandbox|container|docker|devbox|shell)(?:exec|execute|run)(?:command)?|startprocess|(?:run|exec|execute)(?:command)?in(?:terminal|container|sandbox|shell|pod)|localshell|runtests?)$/,
  ],
  ['read', /^(?:read|view|cat|(?:read|view|open|get)(?:text)?file|fileread|notebookread|readmanyfiles)$/],
  [
    'edit',
    /^(?:edit|multiedit|write|notebookedit|editnotebook|patch|applypatch|applydiff|create|save|append|replace|delete|(?:edit|write|writeto|create|createtext|update|patch|save|delete|replacein)file|file(?:edit|write)|strreplace(?:basededittool|editor)?|searchreplace|replace(?:content|symbolbody|regex|stringinfile)|insert(?:after|before)symbol)$/,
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

const PERSON_TOOLS =
  /^(?:ask(?:user|question|userquestion|followupquestion)|question|requestuserinput|exitplanmode|enterplanmode)$/;

export interface ToolFacts {
  kind: ToolKind;
  waitsForPerson: boolean;
  /** The command that a tool stands for although it is given none. */
  impliedCommand: string | null;
}

/** A log has few tools and many calls. */
const known = new Map<string, ToolFacts>();
const MOST_KNOWN = 1000;

export function factsOfTool(tool: string): ToolFacts {
  const earlier = known.get(tool);
  if (earlier) return earlier;
  const name = (tool.split(/__|\./).pop() ?? '').toLowerCase().replace(/[^a-z]/g, '');
  const facts = {
    kind: KIND_NAMES.find(([, names]) => names.test(name))?.[0] ?? 'other',
    waitsForPerson: PERSON_TOOLS.test(name),
    impliedCommand: name.startsWith('runtest') ? 'run-tests' : null,
  };
  if (known.size < MOST_KNOWN) known.set(tool, facts);
  return facts;
}
