import { asNonEmptyString, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import type { ParsedRecord } from '../input/records.ts';
import type { SessionLog } from '../session-log.ts';
import { withNestedSubAgents } from '../sub-agents.ts';
import { timeOf } from '../times.ts';
import { countCopiedMessages, type FindEarlierPrompts } from './forks.ts';
import { messageCreatedAt, messageInfo } from './message-fields.ts';
import { MessageReader } from './message-reader.ts';
import { addVersion1Message } from './messages-v1.ts';
import { addVersion2Message } from './messages-v2.ts';

/** One session in the shape of an export. The database and the file tree are converted to it. */
export interface Conversation {
  /** Has the counts of the records that were read. */
  log: SessionLog;
  info: JsonObject;
  messages: ParsedRecord[];
}

interface UndoPoint {
  /** The index of the first message that is undone in full. */
  index: number;
  time: number | null;
  messages: ParsedRecord[];
}

/** After `/undo` the messages stay, and `revert` names the first undone message, or the first undone part of it. */
function findUndoPoint({ info, messages }: Conversation): UndoPoint {
  const { messageID, partID } = asObject(info.revert);
  const index = messageID ? messages.findIndex(({ record }) => messageInfo(record).id === messageID) : -1;
  const named = messages[index];
  if (!named) return { index: messages.length, time: null, messages };
  const key = 'info' in named.record ? 'parts' : 'content';
  const parts = asObjects(named.record[key]);
  const kept = parts.slice(
    0,
    partID
      ? Math.max(
          0,
          parts.findIndex(({ id }) => id === partID),
        )
      : 0,
  );
  if (!kept.some(({ type }) => type === 'text' || type === 'tool'))
    return { index, time: messageCreatedAt(named.record), messages };
  const firstUndoneCall = parts.slice(kept.length).find(({ type }) => type === 'tool');
  const { start, created } = asObject(firstUndoneCall?.time ?? asObject(firstUndoneCall?.state).time);
  return {
    index: index + 1,
    time: timeOf(start ?? created) ?? messageCreatedAt(messages[index + 1]?.record ?? {}),
    messages: messages.map((each) => (each === named ? { ...named, record: { ...named.record, [key]: kept } } : each)),
  };
}

function buildSession({ log, info }: Conversation, undo: UndoPoint, copies: number): Session {
  const reader = new MessageReader(log, info);
  let firstUndoneEvent = Number.POSITIVE_INFINITY;
  for (const [at, { line, record }] of undo.messages.entries()) {
    if (at === undo.index) firstUndoneEvent = log.events.length;
    ('info' in record ? addVersion1Message : addVersion2Message)(reader, record, line);
    if (at === copies - 1) {
      log.discardCopies(() => true);
      reader.isWorking = false;
    }
  }
  log.discard((_, at) => at >= firstUndoneEvent);
  return log.session({
    id: asNonEmptyString(info.id) ?? 'unnamed',
    agent: 'opencode',
    agentVersion: asNonEmptyString(info.version),
    parentId: asNonEmptyString(info.parentID),
    workingFolder: asNonEmptyString(info.directory ?? asObject(info.location).directory),
  });
}

/** The work that a sub-agent was given after `undoneFrom` was undone with its parent's. */
function buildSubAgentSession(conversation: Conversation, undoneFrom: number | null): Session {
  const undo = findUndoPoint(conversation);
  const index = undo.messages.findIndex(({ record }) => {
    const { role, type } = messageInfo(record);
    return asText(role ?? type) === 'user' && undoneFrom !== null && (messageCreatedAt(record) ?? 0) >= undoneFrom;
  });
  return buildSession(conversation, index >= 0 && index < undo.index ? { ...undo, index } : undo, 0);
}

/** `subAgents` pairs each sub-agent's conversation with its location, in the form used by `EventLocation.log`. */
export function buildSessionWithSubAgents(
  root: Conversation,
  subAgents: [log: string, conversation: Conversation][],
  findEarlierPrompts: FindEarlierPrompts,
): Session {
  const undo = findUndoPoint(root);
  const records = root.messages.map(({ record }) => record);
  return withNestedSubAgents(
    buildSession(root, undo, countCopiedMessages(root.info, records, findEarlierPrompts)),
    subAgents.map(([log, conversation]) => ({ log, session: buildSubAgentSession(conversation, undo.time) })),
  );
}
