import { firstChars } from '../../base/excerpt.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import { parseChatToolResult } from '../chat/results.ts';
import { parseResultStatus } from '../claude-code/tool-results.ts';
import { toolResultToText } from '../fields.ts';
import { parseShellResult } from '../gemini/tool-results.ts';
import type { ToolResult } from '../steps.ts';

const CLAUDE_ERROR_SUFFIX = '[error] tool reported failure';
/** Harbor appends a second copy to each Claude Code result. */
const CLAUDE_DETAILS_START_REGEX = /\n\n\[(?:stdout\]\n|stderr\]\n|metadata\] |error\] tool reported failure)/;
const TERMINAL_SCREEN_HEADER_REGEX = /^(?:New Terminal Output|Current [Tt]erminal)/m;
const PYTHON_TEXT_KEY_REGEX = /'text': (['"])/g;
const PYTHON_ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', x1b: '\u001b' };

/** Terminus returns a snapshot of its terminal, which has no exit code. */
export function isTerminalScreen(text: string): boolean {
  return TERMINAL_SCREEN_HEADER_REGEX.test(firstChars(text, 500));
}

/** A result stays in the original agent's format, so that agent's parser decides the status. */
export function parseAtifResult(result: JsonObject, agent: string): ToolResult {
  const extra = asObject(result.extra);
  const text = toolResultToText(result.content);
  if (isTerminalScreen(text)) return { status: 'unknown', text };
  if (agent.startsWith('gemini') && /^(?:Command|Output): |\nExit Code: /.test(text)) return parseShellResult(text);
  const parsed = parseChatToolResult({ ...extra, ...result });
  if (agent !== 'claude-code') return parsed;
  const isError =
    extra.tool_result_is_error === true || text.endsWith(CLAUDE_ERROR_SUFFIX) || parsed.status === 'failed';
  return { status: parseResultStatus(isError, text), text: text.split(CLAUDE_DETAILS_START_REGEX, 1)[0] ?? '' };
}

/** Some versions of Harbor store the parts of a Codex result as Python's `repr` of their list. */
export function decodePythonRepr(content: unknown): unknown {
  if (typeof content !== 'string' || !content.startsWith("[{'type': ")) return content;
  const parts: JsonObject[] = [];
  const opening = new RegExp(PYTHON_TEXT_KEY_REGEX);
  for (let match = opening.exec(content); match; match = opening.exec(content)) {
    let end = opening.lastIndex;
    while (end < content.length && content[end] !== match[1]) end += content[end] === '\\' ? 2 : 1;
    const literal = content.slice(opening.lastIndex, end);
    parts.push({ type: 'text', text: literal.replace(/\\(x1b|.)/gs, (_, code) => PYTHON_ESCAPES[code] ?? code) });
    opening.lastIndex = end;
  }
  return parts;
}
