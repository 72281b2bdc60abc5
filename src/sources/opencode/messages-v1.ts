import { asNonEmptyString, asNumber, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import type { EventLocation, ModelResponse, TokenUsage } from '../../session/session.ts';
import { asTokenCount, usageFromUncachedInput } from '../fields.ts';
import { timeOf } from '../times.ts';
import { joinTextParts, promptText } from './message-fields.ts';
import { type MessageReader, parseCompletedCall, parseFailedCall } from './message-reader.ts';

const KNOWN_PART_TYPE_REGEX =
  /^(?:text|reasoning|tool|step-start|step-finish|patch|file|compaction|snapshot|agent|subtask|retry)$/;

/** Only some versions include reasoning tokens in the output count. The total shows which case applies. */
function parseUsage(value: unknown): TokenUsage | null {
  const { input, output, reasoning, cache, total } = asObject(value);
  const usage = usageFromUncachedInput({
    input,
    output,
    cacheRead: asObject(cache).read,
    cacheWrite: asObject(cache).write,
  });
  if (usage === null) return null;
  const rest = (asTokenCount(total) ?? 0) - usage.input - usage.cacheRead - usage.cacheWrite - usage.output;
  return rest > 0 ? { ...usage, output: usage.output + (asTokenCount(reasoning) ?? 0) } : usage;
}

function addCall(reader: MessageReader, part: JsonObject, response: ModelResponse, location: EventLocation): void {
  const state = asObject(part.state);
  const { start, end } = asObject(state.time);
  const step = reader.log.call(
    { ...location, time: timeOf(start) },
    response,
    null,
    asNonEmptyString(part.tool),
    asObject(state.input),
  );
  if (state.status !== 'completed' && state.status !== 'error') return;
  const text = asText(state.output) || asText(state.error);
  const result =
    state.status === 'completed'
      ? parseCompletedCall(part.tool, text, asObject(state.metadata))
      : parseFailedCall(text);
  reader.closeCall(step, part.callID, { ...location, time: timeOf(end) }, result);
}

function addAssistantMessage(
  reader: MessageReader,
  info: JsonObject,
  parts: JsonObject[],
  location: EventLocation,
  id: string,
): void {
  const { log } = reader;
  const billing = {
    model: asNonEmptyString(info.modelID),
    usage: parseUsage(info.tokens),
    costUsd: asNumber(info.cost) || null,
  };
  const calls = parts.filter((part) => part.type === 'tool');
  const text = joinTextParts(parts);
  // The model writes the compaction summary, but it is not a reply to the user.
  if (info.summary === true || (text === '' && calls.length === 0 && info.error))
    log.addOverhead(location, id, billing);
  else {
    // A message is marked complete only after its calls, which have their own, more precise times.
    const endTime = calls.length > 0 ? location.time : timeOf(asObject(info.time).completed);
    const response = log.respond(location, id, { ...billing, text, endTime });
    for (const call of calls) addCall(reader, call, response, location);
  }
  if (info.error) log.mark(asObject(info.error).name === 'MessageAbortedError' ? 'interruption' : 'outage', location);
  reader.endResponse(info.finish);
}

/** Adds a message of OpenCode 1, which is `{info, parts}`. */
export function addVersion1Message(reader: MessageReader, message: JsonObject, line: number): void {
  const { log } = reader;
  const { id, location } = reader.locate(message, line);
  const info = asObject(message.info);
  const parts = asObjects(message.parts);
  for (const { type } of parts) if (!KNOWN_PART_TYPE_REGEX.test(asText(type))) log.counter.countUnknown(asText(type));
  if (info.role === 'assistant') addAssistantMessage(reader, info, parts, location, id);
  else if (info.role !== 'user') log.counter.countUnknown(asText(info.role));
  else if (parts.some((part) => part.type === 'compaction')) log.mark('compaction', location);
  else reader.addPrompt(location, id, promptText(message));
}
