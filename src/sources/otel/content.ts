import { groupBy } from '../../base/group.ts';
import { asObjects, asText, type JsonObject, parseJson } from '../../base/json.ts';
import type { PriceTiers, TokenUsage } from '../../session/session.ts';
import { asTokenCount, usageFromTotalInput } from '../fields.ts';
import { stringifyWithDepthLimit } from '../input/limits.ts';
import { asTierName } from '../price-tiers.ts';
import type { OtelSpan } from './spans.ts';

/** Each field's attribute name in the GenAI conventions, then in OpenLLMetry, OpenInference and Google's ADK. */
const ATTRIBUTE_KEYS_BY_FIELD = {
  model: ['gen_ai.response.model', 'gen_ai.request.model', 'llm.model_name'],
  input: ['gen_ai.usage.input_tokens', 'gen_ai.usage.prompt_tokens', 'llm.token_count.prompt'],
  output: ['gen_ai.usage.output_tokens', 'gen_ai.usage.completion_tokens', 'llm.token_count.completion'],
  cacheRead: [
    'gen_ai.usage.cache_read.input_tokens',
    'gen_ai.usage.cache_read_input_tokens',
    'llm.token_count.prompt_details.cache_read',
  ],
  cacheWrite: [
    'gen_ai.usage.cache_write.input_tokens',
    'gen_ai.usage.cache_creation.input_tokens',
    'gen_ai.usage.cache_creation_input_tokens',
    'llm.token_count.prompt_details.cache_write',
  ],
  // The conventions have no names for these two, so they are the ones that exporters derive from Anthropic's keys.
  cacheWrite1h: ['gen_ai.usage.cache_creation.ephemeral_1h_input_tokens'],
  speed: ['gen_ai.usage.speed'],
  // The requested tier is left out, because the provider may use another.
  serviceTier: ['openai.response.service_tier', 'gen_ai.openai.response.service_tier', 'gen_ai.usage.service_tier'],
  operation: ['gen_ai.operation.name', 'openinference.span.kind'],
  tool: ['gen_ai.tool.name', 'tool.name'],
  callId: ['gen_ai.tool.call.id', 'tool_call.id'],
  arguments: ['gen_ai.tool.call.arguments', 'gcp.vertex.agent.tool_call_args', 'input.value'],
  result: ['gen_ai.tool.call.result', 'gcp.vertex.agent.tool_response', 'output.value'],
};

const MESSAGE_ATTRIBUTE_KEYS = {
  sent: {
    list: 'gen_ai.input.messages',
    numbered: /^(?:gen_ai\.prompt|llm\.input_messages)\.(\d+)\.(?:message\.)?(.+)/,
  },
  received: {
    list: 'gen_ai.output.messages',
    numbered: /^(?:gen_ai\.completion|llm\.output_messages)\.(\d+)\.(?:message\.)?(.+)/,
  },
};

export function getSpanField({ attributes }: OtelSpan, field: keyof typeof ATTRIBUTE_KEYS_BY_FIELD): unknown {
  return ATTRIBUTE_KEYS_BY_FIELD[field].map((key) => attributes[key]).find((value) => value !== undefined);
}

export function usageOfSpan(span: OtelSpan): TokenUsage | null {
  const [input, output] = [getSpanField(span, 'input'), getSpanField(span, 'output')];
  return usageFromTotalInput({
    input,
    output,
    cacheRead: getSpanField(span, 'cacheRead'),
    cacheWrite: getSpanField(span, 'cacheWrite'),
  });
}

export function tiersOfSpan(span: OtelSpan): PriceTiers {
  return {
    cacheWrite1h: asTokenCount(getSpanField(span, 'cacheWrite1h')) ?? undefined,
    speed: asTierName(getSpanField(span, 'speed')),
    serviceTier: asTierName(getSpanField(span, 'serviceTier')),
  };
}

/** Rebuilds a list that was flattened into attributes with indexes in their keys. */
function unflattenList(attributes: JsonObject, numbered: RegExp): JsonObject[] {
  const matches = Object.keys(attributes).flatMap((key) => [numbered.exec(key)].filter((match) => match !== null));
  return [...groupBy(matches, (match) => Number(match[1]))]
    .sort(([a], [b]) => a - b)
    .map(([, own]) => Object.fromEntries(own.map((match) => [match[2], attributes[match.input]])));
}

function unflattenMessage(message: JsonObject): JsonObject {
  return {
    ...message,
    content: message.content ?? unflattenList(message, /^contents\.(\d+)\.message_content\.(.+)/),
    tool_calls: unflattenList(message, /^tool_calls\.(\d+)\.(?:tool_call\.)?(?:function\.)?(.+)/),
  };
}

function partToContentBlock(part: JsonObject): JsonObject {
  if (part.type === 'tool_call') return { type: 'tool_use', id: part.id, name: part.name, input: part.arguments };
  if (part.type !== 'tool_call_response') return { type: part.type, text: part.content };
  const result = part.response ?? part.result;
  return {
    type: 'tool_result',
    tool_use_id: part.id,
    content: typeof result === 'string' ? result : stringifyWithDepthLimit(result),
  };
}

/** Converts a span's messages to the chat format. */
export function messagesOfSpan({ attributes }: OtelSpan, direction: keyof typeof MESSAGE_ATTRIBUTE_KEYS): JsonObject[] {
  const { list, numbered } = MESSAGE_ATTRIBUTE_KEYS[direction];
  if (!(list in attributes)) return unflattenList(attributes, numbered).map(unflattenMessage);
  return asObjects(parseJson(asText(attributes[list])) ?? attributes[list]).map(({ role, parts, content }) => ({
    role: role === 'tool' ? 'user' : role,
    content: parts ? asObjects(parts).map(partToContentBlock) : content,
  }));
}
