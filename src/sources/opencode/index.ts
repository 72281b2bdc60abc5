import { dirname, join } from 'node:path';
import { asObject, asText, type JsonObject } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import { isFile, listFolderPaths, relativeLogPath } from '../folders.ts';
import type { Format, ReadOptions } from '../format.ts';
import { readFileStartText } from '../input/bytes.ts';
import type { RecordCounter } from '../input/record-counter.ts';
import { nestedRecordsOf, type ParsedRecord } from '../input/records.ts';
import { findVersionInText } from '../input/store-version.ts';
import { SessionLog } from '../session-log.ts';
import { createSubAgentLogFinder, type SessionAndParentIds } from '../sub-agent-files.ts';
import { timeOf } from '../times.ts';
import { requireReadableRecords } from '../unknown-records.ts';
import { buildSessionWithSubAgents, type Conversation } from './conversation.ts';
import { defaultFolders } from './folders.ts';

const SESSION_ID_REGEX = /^ses_\w+$/;
const SESSION_FILE_REGEX = /\.json(?:\.gz|\.zst)?$/;

function recognises(record: JsonObject): boolean {
  return (
    (SESSION_ID_REGEX.test(asText(asObject(record.info).id)) && Array.isArray(record.messages)) ||
    (SESSION_ID_REGEX.test(asText(record.id)) && 'projectID' in record)
  );
}

/** Before the database, each message and each part was a file. A message's number is used as its line. */
function readMessageFiles(path: string, sessionId: string, counter: RecordCounter, limit?: number): ParsedRecord[] {
  const storage = dirname(dirname(dirname(path)));
  const recordsIn = (kind: string, id: string, most?: number): JsonObject[] =>
    /^\w+$/.test(id)
      ? listFolderPaths(join(storage, kind, id), /\.json$/)
          .slice(0, most)
          .filter(isFile)
          .flatMap((file) => [...counter.read(file, { log: relativeLogPath(path, file) })].map(({ record }) => record))
      : [];
  return recordsIn('message', sessionId, limit).map((info, at) => ({
    line: at + 1,
    record: { info, parts: recordsIn('part', asText(info.id)) },
  }));
}

function readConversation(path: string, options: ReadOptions, maxMessageFiles?: number): Conversation {
  const log = new SessionLog(options);
  const entries = [...log.counter.read(path)];
  const entry = entries.find(({ record }) => recognises(record)) ?? { line: 1, record: {} };
  const { record } = entry;
  return 'info' in record
    ? { log, info: asObject(record.info), messages: log.counter.tallyRecords(nestedRecordsOf(entry, 'messages')) }
    : { log, info: record, messages: readMessageFiles(path, asText(record.id), log.counter, maxMessageFiles) };
}

function readSessionAndParentIds(path: string): SessionAndParentIds | null {
  const start = readFileStartText(path);
  const [id, parentId = null] = [/"id":\s*"(ses_\w+)"/, /"parentID":\s*"(ses_\w+)"/].map((key) => key.exec(start)?.[1]);
  return id ? { id, parentId } : null;
}

/** A fork's parent is in the same folder of the file tree, and usually in the same folder of exports. */
function* readEarlierPrompts(path: string, began: number): Generator<JsonObject> {
  for (const file of listFolderPaths(dirname(path), SESSION_FILE_REGEX)) {
    try {
      if (file === path || !readFileStartText(file).includes('"ses_')) continue;
      const { info, messages } = readConversation(file, {}, 1);
      if (messages[0] && (timeOf(asObject(info.time).created) ?? began) < began) yield messages[0].record;
    } catch {
      // Ignore an unreadable log here. `discover` reports it separately.
    }
  }
}

function read(path: string, relatedFiles: string[], options: ReadOptions = {}): Session {
  const session = buildSessionWithSubAgents(
    readConversation(path, options),
    relatedFiles.map((file) => [relativeLogPath(path, file), readConversation(file, options)]),
    (began) => readEarlierPrompts(path, began),
  );
  // A damaged file is reported later, with its line.
  if (session.malformedLines > 0) return session;
  return requireReadableRecords(session, () => findVersionInText(readFileStartText(path)));
}

export const openCode: Format = {
  id: 'opencode',
  recognises,
  read,
  defaultFolders,
  relatedFileFinder: () =>
    createSubAgentLogFinder(SESSION_FILE_REGEX, readSessionAndParentIds, (path) => [dirname(path)]),
};
