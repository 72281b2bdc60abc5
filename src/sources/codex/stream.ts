import { digest } from '../../base/digest.ts';
import { asNonEmptyString, asObject, asText, type JsonObject } from '../../base/json.ts';
import { type EventLocation, responsesOf, type Session, type Step, type TokenUsage } from '../../session/session.ts';
import { unwrapShellCommand } from '../../session/shell.ts';
import { windowsDialectOf } from '../../session/shell-dialect.ts';
import { splitShellCall } from '../../session/shell-word.ts';
import { ConversationLog, type LoggedCall } from '../chat/conversation.ts';
import { addUsage } from '../fields.ts';
import type { Format, ReadOptions } from '../format.ts';
import { locationAt } from '../session-log.ts';
import { withSubAgents } from '../sub-agents.ts';
import { changesToFileEdits, changesToPatchInput } from './calls.ts';
import { parseCodexUsage } from './items.ts';
import { endItemToToolResult } from './output.ts';

/** The stream quotes a command's words for bash, on Windows too. */
function parseCommandLine(line: string): string | string[] {
  const words = splitShellCall(line);
  return words && windowsDialectOf(words[0] ?? '') ? words : unwrapShellCommand(line);
}

function itemToToolCall(item: JsonObject): LoggedCall | null {
  const call = (name: unknown, input: JsonObject): LoggedCall => ({ id: null, name: asNonEmptyString(name), input });
  if (item.type === 'command_execution') return call('shell', { command: parseCommandLine(asText(item.command)) });
  if (item.type === 'file_change') return call('apply_patch', changesToPatchInput(item.changes));
  if (item.type === 'web_search') return call(item.type, { query: item.query });
  if (item.type === 'collab_tool_call') return call(item.tool, { prompt: item.prompt });
  return item.type === 'mcp_tool_call' ? call(item.tool, asObject(item.arguments)) : null;
}

function read(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const conversation = new ConversationLog(options);
  const steps = new Map<unknown, Step | undefined>();
  let id: string | null = null;
  let billed: TokenUsage | null = null;
  const threads = new Set<unknown>();
  const totals: [EventLocation, TokenUsage][] = [];
  let unfinished: EventLocation | null = null;

  const addItem = (item: JsonObject, isComplete: boolean, location: EventLocation): void => {
    const call = itemToToolCall(item);
    if (call) {
      if (!steps.has(item.id)) steps.set(item.id, conversation.addAssistantMessage(location, null, [call], {})[0]);
      const step = steps.get(item.id);
      if (step && item.type === 'file_change') step.edits = changesToFileEdits(item.changes);
      if (isComplete) conversation.closeCall(step, location, endItemToToolResult(item));
    } else if (item.type === 'agent_message') {
      if (isComplete) conversation.addAssistantMessage(location, null, [], { text: asText(item.text) });
    } else if (!/^(?:reasoning|todo_list|error)$/.test(asText(item.type)))
      conversation.counter.countUnknown(asText(item.type));
  };

  for (const { line, record } of conversation.counter.read(path, { isStream: true })) {
    const location = locationAt(line, null);
    const type = asText(record.type);
    unfinished = /^turn\.(?:completed|failed)$/.test(type) ? null : type.startsWith('item.') ? location : unfinished;
    if (type === 'thread.started') {
      if (record.thread_id !== id) billed = null;
      id = asNonEmptyString(record.thread_id);
      threads.add(id);
    } else if (type === 'turn.started') steps.clear();
    else if (type.startsWith('item.')) addItem(asObject(record.item), type === 'item.completed', location);
    else if (type === 'turn.failed') conversation.mark('outage', location);
    else if (type === 'turn.completed') {
      // The count is the thread's running total.
      const total = parseCodexUsage(record.usage);
      conversation.recordTurnUsage(addUsage(total, billed, -1));
      billed = total ?? billed;
      if (total) totals.push([location, total]);
    } else if (type !== 'error') conversation.counter.countUnknown(type);
  }
  if (unfinished) conversation.mark('cutoff', unfinished);
  // Two runs of a thread may differ only in their totals. These ids stop one run from replacing the other in the store,
  // and tell reports that the counts are comparable with those of the thread's other streams.
  if (id !== null && threads.size === 1 && responsesOf(conversation.events).length > 0)
    for (const [location, total] of totals) conversation.addOverhead(location, digest(...Object.values(total)), {});
  return withSubAgents(conversation.buildSession(path, { id, agent: 'codex' }), []);
}

export const codexStream: Format = {
  id: 'codex-stream',
  markerRegex: /"type":\s*"(?:thread\.started|item\.completed)"/,
  recognises: (record: JsonObject): boolean =>
    record.type === 'thread.started' || (record.type === 'item.completed' && 'type' in asObject(record.item)),
  read,
};
