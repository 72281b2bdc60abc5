import { asNonEmptyString, asNumber, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import { guidanceFromSkillName } from '../../session/metadata.ts';
import type { EventLocation, ModelResponse } from '../../session/session.ts';
import { asTokenCount, contentToText, parseToolInput, usageFromUncachedInput } from '../fields.ts';
import type { ResponseDetails } from '../session-log.ts';
import { timeOf } from '../times.ts';
import { joinTextParts, promptText } from './message-fields.ts';
import { type CallResult, type MessageReader, parseCompletedCall, parseFailedCall } from './message-reader.ts';

const BOOKKEEPING_TYPE_REGEX = /^(?:system|shell|agent-switched|model-switched|location-switched)$/;
const KNOWN_CONTENT_TYPE_REGEX = /^(?:text|reasoning|tool)$/;
const REASONING_INSIDE_OUTPUT_VERSION_REGEX = /^(?:0\.[1-9]\d*|1\.[0-2])\./;
const SHELL_NOTICE_REGEX = /^<shell id="([^"]{1,200})" state="(\w{1,20})"/;

function parseBilling({ info }: MessageReader, message: JsonObject): ResponseDetails {
  const { input, output, reasoning, cache } = asObject(message.tokens);
  // An upgrade copies the counts and the session's version as they were. Only OpenCode 2 writes `streamed`.
  const isInsideOutput =
    REASONING_INSIDE_OUTPUT_VERSION_REGEX.test(asText(info.version)) && !('streamed' in asObject(message.time));
  return {
    model: asNonEmptyString(asObject(message.model).id),
    usage: usageFromUncachedInput({
      input,
      output: (asTokenCount(output) ?? 0) + (isInsideOutput ? 0 : (asTokenCount(reasoning) ?? 0)),
      cacheRead: asObject(cache).read,
      cacheWrite: asObject(cache).write,
    }),
    costUsd: asNumber(message.cost) || null,
  };
}

/** Returns null if the call has no result. */
function parseCallResult(tool: unknown, state: JsonObject): CallResult | null {
  const output = contentToText(state.content);
  if (state.status === 'completed') return parseCompletedCall(tool, output, asObject(state.metadata));
  const { type, message } = asObject(state.error);
  const text = asText(message) || output;
  if (state.status !== 'error' || type === 'tool.interrupted') return null;
  const result = parseFailedCall(text);
  if (result.status !== 'failed') return result;
  if (type === 'permission.rejected' && !text.startsWith('Permission denied:'))
    return { status: 'rejected', text, feedback: text.trim() };
  return type === 'aborted' || type === 'permission.rejected' ? { status: 'cancelled', text } : result;
}

function addCall(reader: MessageReader, call: JsonObject, response: ModelResponse, location: EventLocation): void {
  const state = asObject(call.state);
  const { created, ran, completed } = asObject(call.time);
  const input = parseToolInput(state.input);
  const step = reader.log.call(
    { ...location, time: timeOf(ran ?? created) },
    response,
    null,
    asNonEmptyString(call.name),
    // This tool runs JavaScript, and does not say so in its input.
    call.name === 'execute' ? { language: 'javascript', ...input } : input,
  );
  const result = parseCallResult(call.name, state);
  if (!result) return;
  const { status, shellID = call.id } = asObject(state.metadata);
  const isInBackground = state.status === 'completed' && status === 'running' && step.toolKind === 'shell';
  // The text of a background command is only a note that it started.
  const end = { ...location, time: timeOf(completed) };
  reader.closeCall(step, call.id, end, isInBackground ? { status: 'ok', text: '' } : result);
  if (isInBackground) reader.log.leaveRunning(step, asText(shellID));
  // A refusal with no feedback also aborts the response and the turn, and is still one key press.
  reader.hasStopped ||= result.status === 'rejected' && !result.feedback;
}

function markStop(reader: MessageReader, isByUser: boolean, error: unknown, location: EventLocation): void {
  const isRefusal = isByUser && parseFailedCall(asText(asObject(error).message)).status === 'rejected';
  if (!reader.hasStopped) reader.log.mark(isRefusal ? 'rejection' : isByUser ? 'interruption' : 'outage', location);
  reader.hasStopped = true;
}

function addAssistantMessage(reader: MessageReader, message: JsonObject, location: EventLocation, id: string): void {
  const { log } = reader;
  const content = asObjects(message.content);
  for (const { type } of content)
    if (!KNOWN_CONTENT_TYPE_REGEX.test(asText(type))) log.counter.countUnknown(asText(type));
  const billing = parseBilling(reader, message);
  const calls = content.filter(({ type }) => type === 'tool');
  const text = joinTextParts(content);
  reader.hasStopped = false;
  if (text === '' && calls.length === 0 && message.error) log.addOverhead(location, id, billing);
  else {
    // A message is marked complete only after its calls, which have their own, more precise times.
    const endTime = calls.length > 0 ? location.time : timeOf(asObject(message.time).completed);
    const response = log.respond(location, id, { ...billing, text, endTime });
    for (const call of calls) addCall(reader, call, response, location);
  }
  if (message.error) markStop(reader, asObject(message.error).type === 'aborted', message.error, location);
  reader.endResponse(message.finish);
}

/** OpenCode tells the model how a background command ended, in a message that opens with a `<shell>` tag. */
function addSyntheticMessage({ log, isWorking }: MessageReader, message: JsonObject, location: EventLocation): void {
  const metadata = asObject(message.metadata);
  const notice = asText(message.text);
  const [, idInTag, stateInTag] = SHELL_NOTICE_REGEX.exec(notice) ?? [];
  const state = metadata.state ?? stateInTag;
  const output = idInTag ? notice.slice(notice.indexOf('">\n') + 3).replace(/\n<\/shell>$/, '') : notice;
  log.updateRunning(asText(metadata.shellID ?? idInTag), output, (text) => {
    if (state === 'cancelled' || state === 'error') return { status: state === 'error' ? 'failed' : 'cancelled', text };
    return parseCompletedCall('shell', text, metadata);
  });
  if (!isWorking && log.events.at(-1)?.kind !== 'prompt') log.mark('idle', location);
}

/** Adds a message of OpenCode 2, which is one object with a `type`. */
export function addVersion2Message(reader: MessageReader, message: JsonObject, line: number): void {
  const { log } = reader;
  const { id, location } = reader.locate(message, line);
  const type = asText(message.type);
  if (type === 'assistant' && (Array.isArray(message.content) || message.error))
    addAssistantMessage(reader, message, location, id);
  else if (type === 'user' && (typeof message.text === 'string' || Array.isArray(message.files))) {
    const skills = asObjects(message.skills).map((skill) => asText(skill.name ?? skill.id));
    for (const name of skills) log.metadata.addGuidance(guidanceFromSkillName(name));
    reader.addPrompt(location, id, promptText(message) || skills.map((name) => `/${name}`).join(' '));
  } else if (type === 'synthetic') addSyntheticMessage(reader, message, location);
  else if (type === 'skill') log.metadata.addGuidance(guidanceFromSkillName(asText(message.name)));
  else if (type === 'compaction') {
    if (message.status !== 'running' && message.status !== 'failed') log.mark('compaction', location);
    if (message.tokens || message.cost) log.addOverhead(location, id, parseBilling(reader, message));
  } else if (type === 'idle') {
    reader.isWorking = false;
    if (message.outcome === 'interrupted' || message.outcome === 'failed')
      markStop(reader, message.outcome === 'interrupted', message.error, location);
  } else if (!BOOKKEEPING_TYPE_REGEX.test(type)) log.counter.countUnknown(type);
}
