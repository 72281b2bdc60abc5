import { asNumber, asObject, asObjects, asString, asText, isObject, type JsonObject } from '../../base/json.ts';
import type { EventLocation } from '../../session/session.ts';
import { contentBlocksOf, inputOf, parseApiUsage, textOf, textOrImageMarker } from '../fields.ts';
import type { Conversation, LoggedCall } from './conversation.ts';
import { isHarnessNotice } from './harness-text.ts';
import { parseChatResult } from './results.ts';

const LIMIT_REASONS = /^(?:error_)?max_(?:turns|iterations|steps|budget(?:_usd)?)$/;

/** OpenAI's Responses API logs calls and results as separate records with no role. */
const ROLE_OF_TYPE = new Map<unknown, string>([
  ['function_call', 'assistant'],
  ['custom_tool_call', 'assistant'],
  ['function_call_output', 'tool'],
  ['custom_tool_call_output', 'tool'],
  ['reasoning', 'system'],
]);

export function roleOf(message: JsonObject): string {
  return ROLE_OF_TYPE.get(message.type) ?? asText(message.role).trim().toLowerCase();
}

export function callsOf(message: JsonObject): LoggedCall[] {
  const blocks = contentBlocksOf(message.content).filter((block) =>
    ['tool_use', 'function_call'].includes(asText(block.type)),
  );
  const own = [message.function_call, ROLE_OF_TYPE.has(message.type) && message].filter(isObject);
  return [...asObjects(message.tool_calls), ...blocks, ...own].map((call) => {
    const target = isObject(call.function) ? call.function : call;
    return {
      id: asString(call.call_id ?? call.id),
      name: asString(target.name),
      input: inputOf(target.arguments ?? target.input),
    };
  });
}

function addUser(conversation: Conversation, message: JsonObject, location: EventLocation): void {
  const results = contentBlocksOf(message.content).filter((block) => block.type === 'tool_result');
  for (const block of results) {
    const result = parseChatResult({ is_error: message.is_error, exit_code: message.exit_code, ...block });
    conversation.closeCall(conversation.findCall(asString(block.tool_use_id)), location, result);
  }
  const text = textOrImageMarker(message.content);
  if (!isHarnessNotice(text)) conversation.addUserMessage(location, results.length > 0 ? 'aside' : 'typed', text);
}

/** Accepts OpenAI's and Anthropic's message formats. */
export function addMessage(conversation: Conversation, message: JsonObject, location: EventLocation): void {
  const role = roleOf(message);
  if (role === 'assistant') {
    conversation.addAssistantMessage(location, asString(message.id), callsOf(message), {
      model: asString(message.model),
      text: textOf(message.content),
      usage: parseApiUsage(message.usage),
      costUsd: asNumber(message.cost_usd ?? asObject(message.usage).cost),
    });
  } else if (role === 'tool' || role === 'function') {
    const step = conversation.findCall(asString(message.tool_call_id ?? message.call_id));
    conversation.closeCall(step, location, parseChatResult({ content: message.output, ...message }));
  } else if (role === 'user') addUser(conversation, message, location);
  else if (!/^(?:system|developer|exit)$/.test(role)) conversation.counter.countUnknown(role || asText(message.type));
  if (LIMIT_REASONS.test(asText(message.stop_reason ?? message.finish_reason))) conversation.mark('limit', location);
}
