import { asNonEmptyString, asObject, asText, type JsonObject } from '../../base/json.ts';
import type { EventLocation, Session } from '../../session/session.ts';
import { ConversationLog } from '../chat/conversation.ts';
import { asTokenCount, usageFromTotalInput } from '../fields.ts';
import type { Format, ReadOptions } from '../format.ts';
import { locationAt } from '../session-log.ts';
import { resultFromExitCode, type ToolResult } from '../steps.ts';
import { withSubAgents } from '../sub-agents.ts';
import { timeOf } from '../times.ts';
import { parseErrorResult, parseShellResult } from './tool-results.ts';

/** The stream has a command's output as displayed on screen, which usually omits the exit code. */
function parseToolResult(result: JsonObject, isShell: boolean): ToolResult {
  const text = asText(result.output) || asText(asObject(result.error).message);
  if (result.status !== 'success') return parseErrorResult(result.status, text);
  if (!isShell) return { status: 'ok', text };
  const silentCode = /^Command exited with code: (\d+)/.exec(text)?.[1];
  const parsed = silentCode ? resultFromExitCode(Number(silentCode), '') : parseShellResult(text);
  return parsed.status === 'ok' ? { status: 'unknown', text } : parsed;
}

function endTurn(conversation: ConversationLog, result: JsonObject, location: EventLocation): void {
  const stats = asObject(result.stats);
  // `output_tokens` excludes the model's thinking tokens, but the total includes them.
  const output = (asTokenCount(stats.total_tokens) ?? 0) - (asTokenCount(stats.input_tokens) ?? 0);
  conversation.recordTurnUsage(
    usageFromTotalInput({
      input: stats.input_tokens,
      cacheRead: stats.cached,
      output: Math.max(output, asTokenCount(stats.output_tokens) ?? 0),
    }),
  );
  const isLimit = asObject(result.error).type === 'FatalTurnLimitedError';
  if (result.status === 'error') conversation.mark(isLimit ? 'limit' : 'outage', location);
}

function read(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const conversation = new ConversationLog(options);
  let init: JsonObject = {};
  let unfinished: EventLocation | null = null;
  for (const { line, record } of conversation.counter.read(path, { isStream: true })) {
    const location = locationAt(line, timeOf(record.timestamp));
    const model = asNonEmptyString(init.model);
    const last = conversation.events.at(-1);
    unfinished = record.type === 'result' ? null : location;
    if (record.type === 'init') init = record;
    else if (record.type === 'message' && record.role === 'user')
      conversation.addUserMessage(location, 'generated', asText(record.content).trim());
    else if (record.type === 'message') {
      if (last?.kind === 'response')
        Object.assign(last, { text: last.text + asText(record.content), endTime: location.time });
      else conversation.addAssistantMessage(location, null, [], { model, text: asText(record.content) });
    } else if (record.type === 'tool_use') {
      const call = {
        id: asNonEmptyString(record.tool_id),
        name: asNonEmptyString(record.tool_name),
        input: asObject(record.parameters),
      };
      conversation.addAssistantMessage(location, null, [call], { model });
    } else if (record.type === 'tool_result') {
      const step = conversation.findCall(asNonEmptyString(record.tool_id));
      conversation.closeCall(step, location, parseToolResult(record, step?.toolKind === 'shell'));
    } else if (record.type === 'result') endTurn(conversation, record, location);
    else if (record.type !== 'error') conversation.counter.countUnknown(asText(record.type));
    // Both errors end the run, although its result still says `success`.
    else if (/^(?:Loop detected|Maximum session turns)/.test(asText(record.message)))
      conversation.mark('limit', location);
  }
  if (unfinished) conversation.mark('cutoff', unfinished);
  return withSubAgents(conversation.buildSession(path, { id: asNonEmptyString(init.session_id), agent: 'gemini' }), []);
}

export const geminiStream: Format = {
  id: 'gemini-stream',
  markerRegex: /"type":\s*"init"/,
  recognises: (record: JsonObject): boolean =>
    (record.type === 'init' && 'session_id' in record) || (record.type === 'tool_use' && 'tool_id' in record),
  read,
};
