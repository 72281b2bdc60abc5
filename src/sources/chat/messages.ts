import { asNonEmptyString, asNumber, asObject, asObjects, asText, isObject, type JsonObject } from '../../base/json.ts';
import type { EventLocation } from '../../session/session.ts';
import { contentToText, parseApiUsage, parseToolInput, textOrImageMarker, toContentBlocks } from '../fields.ts';
import { parseInnerCalls } from '../inner-calls.ts';
import { parseApiTiers } from '../price-tiers.ts';
import type { ConversationLog, LoggedCall } from './conversation.ts';
import { isHarnessNotice } from './harness-text.ts';
import { parseChatToolResult } from './results.ts';

const LIMIT_STOP_REASON_REGEX = /^(?:error_)?max_(?:turns|iterations|steps|budget(?:_usd)?)$/;

/** OpenAI's Responses API logs calls and results as separate records with no role. */
const ROLE_BY_RECORD_TYPE = new Map<unknown, string>([
  ['function_call', 'assistant'],
  ['custom_tool_call', 'assistant'],
  ['function_call_output', 'tool'],
  ['custom_tool_call_output', 'tool'],
  ['reasoning', 'system'],
]);

export function roleOf(message: JsonObject): string {
  return ROLE_BY_RECORD_TYPE.get(message.type) ?? asText(message.role).trim().toLowerCase();
}

export function parseMessageCalls(message: JsonObject): LoggedCall[] {
  const blocks = toContentBlocks(message.content).filter((block) =>
    ['tool_use', 'function_call'].includes(asText(block.type)),
  );
  const own = [message.function_call, ROLE_BY_RECORD_TYPE.has(message.type) && message].filter(isObject);
  return [...asObjects(message.tool_calls), ...blocks, ...own].map((call) => {
    const target = isObject(call.function) ? call.function : call;
    return {
      id: asNonEmptyString(call.call_id ?? call.id),
      name: asNonEmptyString(target.name),
      input: parseToolInput(target.arguments ?? target.input),
    };
  });
}

function addUserMessageAndResults(conversation: ConversationLog, message: JsonObject, location: EventLocation): void {
  const results = toContentBlocks(message.content).filter((block) => block.type === 'tool_result');
  for (const block of results) {
    const result = parseChatToolResult({ is_error: message.is_error, exit_code: message.exit_code, ...block });
    conversation.closeCall(conversation.findCall(asNonEmptyString(block.tool_use_id)), location, result);
  }
  const text = textOrImageMarker(message.content);
  if (!isHarnessNotice(text)) conversation.addUserMessage(location, results.length > 0 ? 'aside' : 'typed', text);
}

/** Accepts OpenAI's and Anthropic's message formats. */
export function addChatMessage(conversation: ConversationLog, message: JsonObject, location: EventLocation): void {
  const role = roleOf(message);
  if (role === 'assistant') {
    conversation.addAssistantMessage(location, asNonEmptyString(message.id), parseMessageCalls(message), {
      model: asNonEmptyString(message.model),
      text: contentToText(message.content),
      usage: parseApiUsage(message.usage),
      tiers: parseApiTiers(message.usage, message.service_tier),
      innerCalls: parseInnerCalls(message.usage),
      costUsd: asNumber(message.cost_usd ?? asObject(message.usage).cost),
    });
  } else if (role === 'tool' || role === 'function') {
    const step = conversation.findCall(asNonEmptyString(message.tool_call_id ?? message.call_id));
    conversation.closeCall(step, location, parseChatToolResult({ content: message.output, ...message }));
  } else if (role === 'user') addUserMessageAndResults(conversation, message, location);
  else if (!/^(?:system|developer|exit)$/.test(role)) conversation.counter.countUnknown(role || asText(message.type));
  if (LIMIT_STOP_REASON_REGEX.test(asText(message.stop_reason ?? message.finish_reason)))
    conversation.mark('limit', location);
}
