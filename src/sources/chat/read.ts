import { asNonEmptyString, asObject, type JsonObject } from '../../base/json.ts';
import { SUBMIT_MARKER_REGEX } from '../../session/invocation.ts';
import { type MarkerEvent, type Session, stepsOf } from '../../session/session.ts';
import { contentToText } from '../fields.ts';
import type { ReadOptions } from '../format.ts';
import { nestedRecordsOf, type ParsedRecord } from '../input/records.ts';
import { locationAt } from '../session-log.ts';
import { withSubAgents } from '../sub-agents.ts';
import { timeOf } from '../times.ts';
import { parseCallsInText } from './calls-in-text.ts';
import { ConversationLog } from './conversation.ts';
import { extractTaskFromTemplate } from './harness-text.ts';
import { addChatMessage, parseMessageCalls, roleOf } from './messages.ts';
import { extractHumanText, hasOneCommand, isMiniSweAgent, parseEarlyStopReason } from './mini-swe-agent.ts';
import { extractRequestMessages, RequestHistory, toAssistantMessage } from './requests.ts';

const SESSION_FIELDS = ['session_id', 'agent', 'agent_version', 'cwd', 'project'] as const;
export const MESSAGE_LIST_KEYS: readonly string[] = ['messages', 'conversation', 'history'];

/** The messages in a record: a document's list, a request's new messages plus its response, or the record itself. */
function extractNewMessages(entry: ParsedRecord, history: RequestHistory): ParsedRecord[] {
  const { line, record } = entry;
  const key = 'role' in record ? undefined : MESSAGE_LIST_KEYS.find((each) => Array.isArray(record[each]));
  const sent = key
    ? nestedRecordsOf(entry, key)
    : extractRequestMessages(record)?.map((message) => ({ line, record: message }));
  const answer = toAssistantMessage(record.response ?? record);
  if (!sent) return [{ line, record: answer ?? record }];
  const added = sent.slice(history.advanceToFirstNewIndex(sent.map((message) => message.record)));
  if (!answer) return added;
  // A request has one timestamp. Giving it to the new messages too keeps the wait before them out of the duration.
  const timestamp = record.timestamp ?? answer.timestamp;
  return [...added, { line, record: answer }].map((each) => ({ ...each, record: { timestamp, ...each.record } }));
}

/** Some harnesses run a command from the reply's text, and return its output as a user message. */
function asCallAndResult(reply: JsonObject, next: JsonObject, isMini: boolean): [JsonObject, JsonObject] | null {
  if (roleOf(reply) !== 'assistant' || roleOf(next) !== 'user' || parseMessageCalls(reply).length > 0) return null;
  const text = contentToText(reply.content);
  const isOutput = /^(?:<returncode>|EXECUTION RESULT of)/.test(contentToText(next.content));
  const wasRun = (isMini || text.includes('```mswea_bash_command')) && hasOneCommand(text) && !extractHumanText(next);
  const calls = isOutput || wasRun ? parseCallsInText(text) : [];
  if (calls.length === 0) return null;
  // mini-swe-agent omits the exit code both for the submit command and for a command that timed out.
  const timedOut = !isOutput && !SUBMIT_MARKER_REGEX.test(text);
  return [
    { ...reply, tool_calls: calls },
    { ...next, role: 'tool', ...(timedOut && { is_error: true }) },
  ];
}

export function readChat(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const conversation = new ConversationLog(options);
  const history = new RequestHistory();
  const fields: Partial<Record<(typeof SESSION_FIELDS)[number], string | null>> = {};
  const collectFields = (record: JsonObject): void => {
    for (const field of SESSION_FIELDS) fields[field] ??= asNonEmptyString(record[field]);
  };
  let documentModel: unknown;
  let isMini = false;
  let stop: MarkerEvent['kind'] | null = null;
  const add = ({ line, record }: ParsedRecord): void => {
    collectFields(record);
    const time = timeOf(record.timestamp ?? record.created_at ?? record.created);
    // mini-swe-agent stores the API response next to the message.
    const { model = documentModel, usage, service_tier } = asObject(asObject(record.extra).response);
    const isAfterRequest = isMini && roleOf(record) === 'user' && conversation.events.length > 0;
    const content = isAfterRequest ? extractHumanText(record) : record.content;
    addChatMessage(
      conversation,
      { model, usage, service_tier, ...record, ...(isAfterRequest && { content }) },
      locationAt(line, time),
    );
  };

  // Each message is buffered, because only the next one shows whether it was a tool call.
  let pending: ParsedRecord | undefined;
  for (const entry of conversation.counter.read(path)) {
    const messages = extractNewMessages(entry, history);
    if (!('role' in entry.record) && messages[0]?.record !== entry.record) {
      collectFields(entry.record);
      documentModel = entry.record.model;
      conversation.counter.tallyRecords(messages);
    }
    isMini ||= isMiniSweAgent(entry.record);
    stop ??= parseEarlyStopReason(entry.record);
    for (const message of messages) {
      isMini ||= isMiniSweAgent(message.record);
      const pair = pending && asCallAndResult(pending.record, message.record, isMini);
      const [reply, next] = pair ?? [pending?.record, message.record];
      if (pending && reply) add({ line: pending.line, record: reply });
      pending = { line: message.line, record: next };
    }
  }
  if (pending) add(pending);
  if (pending && stop) conversation.mark(stop, locationAt(pending.line, null));
  const first = conversation.events.find((event) => event.kind === 'prompt');
  const request = first && extractTaskFromTemplate(first.text);
  if (first && (request || isMini)) Object.assign(first, { origin: 'generated', text: request || first.text });
  const session = conversation.buildSession(path, {
    id: fields.session_id ?? null,
    agent: fields.agent ?? 'chat',
    agentVersion: fields.agent_version ?? null,
    workingFolder: fields.cwd ?? null,
    repository: fields.project ?? null,
    recordsSteps: stepsOf(conversation.events).length > 0,
  });
  return withSubAgents(session, []);
}
