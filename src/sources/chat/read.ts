import { asObject, asString, type JsonObject } from '../../base/json.ts';
import { SUBMIT_MARKER } from '../../session/invocation.ts';
import { type Marker, type Session, stepsOf } from '../../session/session.ts';
import { textOf } from '../fields.ts';
import type { ReadOptions } from '../format.ts';
import { type Entry, itemsOf } from '../input/records.ts';
import { locationAt } from '../session-log.ts';
import { withSubAgents } from '../sub-agents.ts';
import { timeOf } from '../times.ts';
import { callsInText } from './calls-in-text.ts';
import { Conversation } from './conversation.ts';
import { wrappedRequest } from './harness-text.ts';
import { addMessage, callsOf, roleOf } from './messages.ts';
import { hasOneCommand, humanTextOf, isMiniSweAgent, stopReasonOf } from './mini-swe-agent.ts';
import { RequestHistory, requestIn, responseIn } from './requests.ts';

const SESSION_FIELDS = ['session_id', 'agent', 'agent_version', 'cwd', 'project'] as const;
export const MESSAGE_LISTS: readonly string[] = ['messages', 'conversation', 'history'];

/** The messages in a record: a document's list, what a request adds and its answer, or the record itself. */
function messagesIn(entry: Entry, history: RequestHistory): Entry[] {
  const { line, record } = entry;
  const key = 'role' in record ? undefined : MESSAGE_LISTS.find((each) => Array.isArray(record[each]));
  const sent = key ? itemsOf(entry, key) : requestIn(record)?.map((message) => ({ line, record: message }));
  const answer = responseIn(record.response ?? record);
  if (!sent) return [{ line, record: answer ?? record }];
  const added = sent.slice(history.firstNewIndex(sent.map((message) => message.record)));
  if (!answer) return added;
  // A request is logged with one time. The messages that it adds are no later, and so the wait before them is left out.
  const timestamp = record.timestamp ?? answer.timestamp;
  return [...added, { line, record: answer }].map((each) => ({ ...each, record: { timestamp, ...each.record } }));
}

/** Some harnesses read a command out of the reply, and return its output as the user's words. */
function asCallAndResult(reply: JsonObject, next: JsonObject, isMini: boolean): [JsonObject, JsonObject] | null {
  if (roleOf(reply) !== 'assistant' || roleOf(next) !== 'user' || callsOf(reply).length > 0) return null;
  const text = textOf(reply.content);
  const isOutput = /^(?:<returncode>|EXECUTION RESULT of)/.test(textOf(next.content));
  const wasRun = (isMini || text.includes('```mswea_bash_command')) && hasOneCommand(text) && !humanTextOf(next);
  const calls = isOutput || wasRun ? callsInText(text) : [];
  if (calls.length === 0) return null;
  // mini-swe-agent gives no exit code for the command that submits the work, nor for one that timed out.
  const timedOut = !isOutput && !SUBMIT_MARKER.test(text);
  return [
    { ...reply, tool_calls: calls },
    { ...next, role: 'tool', ...(timedOut && { is_error: true }) },
  ];
}

export function readChat(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const conversation = new Conversation(options);
  const history = new RequestHistory();
  const fields: Partial<Record<(typeof SESSION_FIELDS)[number], string | null>> = {};
  const collectFields = (record: JsonObject): void => {
    for (const field of SESSION_FIELDS) fields[field] ??= asString(record[field]);
  };
  let documentModel: unknown;
  let isMini = false;
  let stop: Marker['kind'] | null = null;
  const add = ({ line, record }: Entry): void => {
    collectFields(record);
    const time = timeOf(record.timestamp ?? record.created_at ?? record.created);
    // mini-swe-agent keeps the API's response beside the message.
    const { model = documentModel, usage } = asObject(asObject(record.extra).response);
    const isAfterRequest = isMini && roleOf(record) === 'user' && conversation.events.length > 0;
    const content = isAfterRequest ? humanTextOf(record) : record.content;
    addMessage(conversation, { model, usage, ...record, ...(isAfterRequest && { content }) }, locationAt(line, time));
  };

  // A message is held back until the next has shown whether it was a call.
  let pending: Entry | undefined;
  for (const entry of conversation.counter.read(path)) {
    const messages = messagesIn(entry, history);
    if (!('role' in entry.record) && messages[0]?.record !== entry.record) {
      collectFields(entry.record);
      documentModel = entry.record.model;
      conversation.counter.countRecords(messages);
    }
    isMini ||= isMiniSweAgent(entry.record);
    stop ??= stopReasonOf(entry.record);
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
  const request = first && wrappedRequest(first.text);
  if (first && (request || isMini)) Object.assign(first, { origin: 'generated', text: request || first.text });
  const session = conversation.finish(path, {
    id: fields.session_id ?? null,
    agent: fields.agent ?? 'chat',
    agentVersion: fields.agent_version ?? null,
    workingFolder: fields.cwd ?? null,
    repository: fields.project ?? null,
    recordsSteps: stepsOf(conversation.events).length > 0,
  });
  return withSubAgents(session, []);
}
