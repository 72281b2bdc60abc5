import { digest } from '../../base/digest.ts';
import { firstChars } from '../../base/excerpt.ts';
import { asNonEmptyString, asNumber, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import type { EventLocation, ModelResponse, Session, TokenUsage } from '../../session/session.ts';
import { asTokenCount, usageFromUncachedInput } from '../fields.ts';
import type { ParsedRecord } from '../input/records.ts';
import { locationAt, type SessionLog } from '../session-log.ts';
import { resultFromExitCode, type ToolResult } from '../steps.ts';
import { textAfter } from '../tags.ts';
import { timeOf } from '../times.ts';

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

function joinTextParts(parts: JsonObject[]): string {
  const own = parts.filter((part) => part.type === 'text' && !part.synthetic && !part.ignored);
  return own
    .map((part) => asText(part.text))
    .join('\n')
    .trim();
}

function parseToolResult(tool: unknown, state: JsonObject): ToolResult {
  const text = asText(state.output) || asText(state.error);
  const start = firstChars(text, 100).replace(/^Error: /, '');
  if (state.status === 'completed') {
    const { exit } = asObject(state.metadata);
    // A command that was stopped has no exit code.
    if (exit === null) return { status: text.includes('User aborted the command') ? 'cancelled' : 'failed', text };
    return resultFromExitCode(asNumber(exit) ?? Number(tool === 'invalid'), text === '(no output)' ? '' : text);
  }
  if (/^The user (?:rejected permission|dismissed)/.test(start)) return { status: 'rejected', text };
  return {
    status: /^(?:Tool execution aborted|The user has specified a rule)/.test(start) ? 'cancelled' : 'failed',
    text,
  };
}

function addCall(log: SessionLog, part: JsonObject, response: ModelResponse, location: EventLocation): void {
  const state = asObject(part.state);
  const { start, end } = asObject(state.time);
  const step = log.call(
    { ...location, time: timeOf(start) },
    response,
    null,
    asNonEmptyString(part.tool),
    asObject(state.input),
  );
  if (state.status !== 'completed' && state.status !== 'error') return;
  const result = parseToolResult(part.tool, state);
  const endLocation = { ...location, time: timeOf(end) };
  log.close(step, endLocation, result);
  const feedback = result.status === 'rejected' && textAfter(result.text, 'with the following feedback:');
  if (feedback) log.prompt(endLocation, digest(response.id, asText(part.callID)), 'aside', feedback);
}

function addAssistantMessage(
  log: SessionLog,
  info: JsonObject,
  parts: JsonObject[],
  location: EventLocation,
  id: string,
): void {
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
    for (const call of calls) addCall(log, call, response, location);
  }
  if (info.error) log.mark(asObject(info.error).name === 'MessageAbortedError' ? 'interruption' : 'outage', location);
}

/** Exports, the database and the older file tree all have the same `{info, parts}` for each message. */
export function buildSessionFromMessages(
  log: SessionLog,
  session: JsonObject,
  messages: Iterable<ParsedRecord>,
): Session {
  const parentId = asNonEmptyString(session.parentID);
  const began = timeOf(asObject(session.time).created) ?? 0;
  const isFork = /\(fork #\d+\)$/.test(asText(session.title));
  let isWorking = false;
  for (const { line, record } of messages) {
    const info = asObject(record.info);
    const parts = asObjects(record.parts);
    const location = locationAt(line, timeOf(asObject(info.time).created));
    // A fork copies its parent's messages with new ids but the original times.
    if (isFork && location.time !== null && location.time < began) continue;
    const id = digest(asText(session.id), asNonEmptyString(info.id) ?? line);
    for (const { type } of parts) if (!KNOWN_PART_TYPE_REGEX.test(asText(type))) log.counter.countUnknown(asText(type));
    if (info.role === 'assistant') {
      addAssistantMessage(log, info, parts, location, id);
      isWorking = info.finish === 'tool-calls' && log.events.at(-1)?.kind === 'step';
    } else if (info.role !== 'user') log.counter.countUnknown(asText(info.role));
    else if (parts.some((part) => part.type === 'compaction')) log.mark('compaction', location);
    else if (joinTextParts(parts) === '') log.mark('idle', location);
    else log.prompt(location, id, parentId ? 'generated' : isWorking ? 'aside' : 'typed', joinTextParts(parts));
  }
  return log.session({
    id: asNonEmptyString(session.id) ?? 'unnamed',
    agent: 'opencode',
    agentVersion: asNonEmptyString(session.version),
    parentId,
    workingFolder: asNonEmptyString(session.directory),
  });
}
