import { basename, dirname, join } from 'node:path';
import { digest } from '../../base/digest.ts';
import { asNonEmptyString, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import type {
  EventLocation,
  ModelResponse,
  PromptOrigin,
  Session,
  SessionEvent,
  TokenUsage,
} from '../../session/session.ts';
import { asTokenCount, contentToText, toContentBlocks, usageFromTotalInput } from '../fields.ts';
import { isFile, MAX_AUXILIARY_FILE_BYTES, sessionNameOf } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import type { ParsedRecord } from '../input/records.ts';
import { locationAt, SessionLog } from '../session-log.ts';
import { findTagContent, withoutTagBlocks } from '../tags.ts';
import { readTextFile } from '../text-file.ts';
import { timeOf } from '../times.ts';
import { withoutKeptTurns } from './copies.ts';
import { CANCELLED_NOTICE_REGEX, MessageHistory } from './history.ts';
import { parseErrorResult, parseShellResult } from './tool-results.ts';

const INJECTED_TEXT_REGEX =
  /^(?:<state_snapshot>|Please continue\.$|System: |I ran the following shell command:|This is the Gemini CLI\. We are setting up|\/[\w-]+$)/;
const REFERENCED_FILES_HEADING = '--- Content from referenced files ---';

function parseUsage(value: unknown): TokenUsage | null {
  const tokens = asObject(value);
  const sum = (...counts: unknown[]): number =>
    counts.reduce((all: number, count) => all + (asTokenCount(count) ?? 0), 0);
  return usageFromTotalInput({
    input: sum(tokens.input, tokens.tool),
    cacheRead: tokens.cached,
    output: sum(tokens.output, tokens.thoughts),
  });
}

/** The log does not record the working folder, but `.project_root` in the project's log folder does. */
export function readProjectRoot(path: string): string | null {
  const marker = [dirname(dirname(path)), dirname(dirname(dirname(path)))]
    .map((folder) => join(folder, '.project_root'))
    .find(isFile);
  return marker ? asNonEmptyString(readTextFile(marker, MAX_AUXILIARY_FILE_BYTES).trim()) : null;
}

function addUserMessage(
  log: SessionLog,
  message: JsonObject,
  location: EventLocation,
  id: string,
  origin: PromptOrigin,
): void {
  const content = message.displayContent ?? message.content;
  const whole = contentToText(content).split(REFERENCED_FILES_HEADING)[0] ?? '';
  const text = ['session_context', 'hook_context'].reduce(withoutTagBlocks, whole).trim();
  if (/^User (?:steering update|hints):/.test(text)) {
    if (origin === 'typed')
      log.prompt(location, id, 'aside', findTagContent(text, 'user_input') ?? text.slice(text.indexOf(':') + 1).trim());
  } else if (text.startsWith('<state_snapshot>')) log.mark('compaction', location);
  else if (
    text !== '' &&
    !INJECTED_TEXT_REGEX.test(text) &&
    !toContentBlocks(content).some((part) => 'functionResponse' in part)
  )
    log.prompt(location, id, origin, text);
}

function addCall(log: SessionLog, call: JsonObject, response: ModelResponse, location: EventLocation): boolean {
  const step = log.call(location, response, null, asNonEmptyString(call.name), asObject(call.args));
  if (!/^(?:success|error|cancelled)$/.test(asText(call.status))) return false;
  // After a sync of the history, a result can hold the responses of sibling calls too.
  const answers = asObjects(call.result).map((part) => asObject(part.functionResponse));
  const { output, error } = asObject((answers.find(({ id }) => id === call.id) ?? answers[0])?.response);
  const text = asText(output) || asText(error) || asText(call.resultDisplay);
  const successResult = step.toolKind === 'shell' ? parseShellResult(text) : ({ status: 'ok', text } as const);
  const result = call.status === 'success' ? successResult : parseErrorResult(call.status, text);
  log.close(step, { ...location, time: timeOf(call.timestamp) }, result);
  return result.status === 'cancelled' && call.status === 'cancelled';
}

function addResponse(log: SessionLog, message: JsonObject, location: EventLocation, id: string): void {
  // A cancellation notice is logged before the message whose calls it cancelled.
  const notice = log.events.at(-1)?.kind === 'interruption' ? log.events.pop() : undefined;
  const response = log.respond(location, id, {
    model: asNonEmptyString(message.model),
    text: contentToText(toContentBlocks(message.content).filter((part) => !part.thought)),
    usage: parseUsage(message.tokens),
  });
  const cancelled = asObjects(message.toolCalls).map((call) => addCall(log, call, response, location));
  if (notice || (cancelled.includes(true) && log.events.at(-1)?.kind !== 'rejection'))
    log.mark('interruption', location);
}

export function readGemini(path: string, options: ReadOptions): Session {
  const log = new SessionLog(options);
  const history = new MessageHistory();
  let header: JsonObject = {};
  for (const entry of log.counter.read(path, { listKey: 'messages' })) {
    const { line, record } = entry;
    if ('projectHash' in record) header = { sessionId: record.sessionId, kind: record.kind };
    else if ('$rewindTo' in record) history.rewindTo(record.$rewindTo);
    else if (!('$set' in record || '$patch' in record)) history.upsert(entry);
    // This list is the model's history, which loses turns when it is compressed. So only add the messages that are new.
    for (const message of asObjects(asObject(record.$set).messages))
      if (!history.messages.has(message.id)) history.upsert({ line, record: message });
  }

  const isSubAgent = header.kind === 'subagent';
  const idOf = ({ line, record }: ParsedRecord): string =>
    digest(asText(header.sessionId), asNonEmptyString(record.id) ?? line, timeOf(record.timestamp));
  const undone = new Set<SessionEvent>();
  for (const entry of withoutKeptTurns([...history.messages.values()])) {
    const { line, record } = entry;
    const from = log.events.length;
    const location = locationAt(line, timeOf(record.timestamp));
    if (record.type === 'user') addUserMessage(log, record, location, idOf(entry), isSubAgent ? 'generated' : 'typed');
    else if (record.type === 'gemini') addResponse(log, record, location, idOf(entry));
    else if (record.type === 'error') log.mark('outage', location);
    else if (record.type !== 'info' && record.type !== 'warning') log.counter.countUnknown(asText(record.type));
    else if (CANCELLED_NOTICE_REGEX.test(contentToText(record.content))) log.mark('interruption', location);
    else if (/^The session has reached the maximum number of turns/.test(contentToText(record.content)))
      log.mark('limit', location);
    if (history.rewound.has(record.id)) for (const event of log.events.slice(from)) undone.add(event);
  }
  log.discard((event) => undone.has(event));
  return log.session({
    id: asNonEmptyString(header.sessionId) ?? sessionNameOf(path),
    agent: 'gemini',
    parentId: isSubAgent ? basename(dirname(path)) : null,
    workingFolder: readProjectRoot(path),
  });
}
