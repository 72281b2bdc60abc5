import { digest } from '../../base/digest.ts';
import { asObject, asObjects, isObject, type JsonObject } from '../../base/json.ts';
import { contentToText } from '../fields.ts';
import { stringifyWithDepthLimit } from '../input/limits.ts';
import { roleOf } from './messages.ts';

/** Every model request resends the whole conversation. This class works out which messages are new. */
export class RequestHistory {
  /** The last request of each conversation, keyed by a hash of its first user message. */
  private readonly previous: Map<string, { length: number; lastDigest: string }> = new Map();

  /** The index of the first message that was not in an earlier request or response. */
  advanceToFirstNewIndex(messages: JsonObject[]): number {
    const conversationKey = digest(contentToText(messages.find((message) => roleOf(message) === 'user')?.content));
    const request = { length: messages.length, lastDigest: digest(stringifyWithDepthLimit(messages.at(-1))) };
    const isFirst = this.previous.size === 0;
    const previous = this.previous.get(conversationKey);
    this.previous.set(conversationKey, request);
    if (isFirst) return 0;
    if (previous?.length === request.length && previous.lastDigest === request.lastDigest) return messages.length;
    // A trimmed or summarised history has no common prefix, but the messages after its last response are still new.
    const afterAnswer = messages.findLastIndex((message) => roleOf(message) === 'assistant') + 1;
    const answers = messages.slice(previous?.length ?? messages.length, afterAnswer);
    const unlogged = answers.findIndex((message) => roleOf(message) === 'user' || roleOf(message) === 'tool');
    return unlogged < 0 ? afterAnswer : (previous?.length ?? 0) + unlogged;
  }
}

/** The messages sent in the record's `request`; null if it has none. */
export function extractRequestMessages(record: JsonObject): JsonObject[] | null {
  const request = asObject(asObject(record.request).body ?? record.request);
  if (typeof request.input === 'string') return [{ role: 'user', content: request.input }];
  const messages = request.messages ?? request.input;
  return Array.isArray(messages) ? asObjects(messages) : null;
}

/** Converts a Chat Completions, Messages or Responses API response to one assistant message; null for an error. */
export function toAssistantMessage(value: unknown): JsonObject | null {
  const response = asObject(asObject(value).body ?? value);
  const { id, model, usage, service_tier } = response;
  const common = { id, model, usage, service_tier, timestamp: response.created ?? response.created_at };
  const { message } = asObject(asObjects(response.choices)[0]);
  if (isObject(message)) return { ...message, ...common };
  if (response.role === 'assistant') return response;
  if (!Array.isArray(response.output)) return null;
  const content = asObjects(response.output).flatMap((item) => (item.type === 'message' ? item.content : item));
  return { role: 'assistant', content, ...common };
}
