import { head } from '../../base/excerpt.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import { parseChatResult } from '../chat/results.ts';
import { resultStatusOf } from '../claude-code/tool-results.ts';
import { resultTextOf } from '../fields.ts';
import { parseShellResult } from '../gemini/tool-results.ts';
import type { ToolResult } from '../steps.ts';

const CLAUDE_ERROR = '[error] tool reported failure';
/** Harbor appends a second copy to each Claude Code result. */
const CLAUDE_DETAILS = /\n\n\[(?:stdout\]\n|stderr\]\n|metadata\] |error\] tool reported failure)/;
const TERMINAL_SCREEN = /^(?:New Terminal Output|Current [Tt]erminal)/m;
const PYTHON_TEXT = /'text': (['"])/g;
const PYTHON_ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', x1b: '\u001b' };

/** Terminus returns a snapshot of its terminal, which has no exit code. */
export function isTerminalScreen(text: string): boolean {
  return TERMINAL_SCREEN.test(head(text, 500));
}

/** A result stays in the original agent's format, so that agent's parser decides the status. */
export function parseAtifResult(result: JsonObject, agent: string): ToolResult {
  const extra = asObject(result.extra);
  const text = resultTextOf(result.content);
  if (isTerminalScreen(text)) return { status: 'unknown', text };
  if (agent.startsWith('gemini') && /^(?:Command|Output): |\nExit Code: /.test(text)) return parseShellResult(text);
  const parsed = parseChatResult({ ...extra, ...result });
  if (agent !== 'claude-code') return parsed;
  const isError = extra.tool_result_is_error === true || text.endsWith(CLAUDE_ERROR) || parsed.status === 'failed';
  return { status: resultStatusOf(isError, text), text: text.split(CLAUDE_DETAILS, 1)[0] ?? '' };
}

/** Some versions of Harbor store the parts of a Codex result as Python's `repr` of their list. */
export function codexOutput(content: unknown): unknown {
  if (typeof content !== 'string' || !content.startsWith("[{'type': ")) return content;
  const parts: JsonObject[] = [];
  const opening = new RegExp(PYTHON_TEXT);
  for (let match = opening.exec(content); match; match = opening.exec(content)) {
    let end = opening.lastIndex;
    while (end < content.length && content[end] !== match[1]) end += content[end] === '\\' ? 2 : 1;
    const literal = content.slice(opening.lastIndex, end);
    parts.push({ type: 'text', text: literal.replace(/\\(x1b|.)/gs, (_, code) => PYTHON_ESCAPES[code] ?? code) });
    opening.lastIndex = end;
  }
  return parts;
}
