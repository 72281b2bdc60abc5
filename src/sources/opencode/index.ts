import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { asObject, asText, type JsonObject } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import { inDataHome, isFile, pathsIn, relativeLogPath } from '../folders.ts';
import type { Environment, Format, LogFolder, ReadOptions } from '../format.ts';
import { readStart } from '../input/bytes.ts';
import type { RecordCounter } from '../input/record-counter.ts';
import { itemsOf, type ParsedRecord } from '../input/records.ts';
import { SessionLog } from '../session-log.ts';
import { descendantFinder, readerWithSubAgents, type SessionIds } from '../sub-agent-files.ts';
import { sessionOfMessages } from './messages.ts';

const SESSION_ID = /^ses_\w+$/;

function defaultFolders(environment: Environment): LogFolder[] {
  const path = environment.OPENCODE_DATA_DIR || inDataHome(environment, 'opencode');
  const tree = join(path, 'storage', 'session');
  return [{ agent: 'opencode', path, logPaths: () => [...pathsIn(path, /^opencode.*\.db$/), tree].filter(existsSync) }];
}

/** Before the database, each message and each part was a file. A message's number is used as its line. */
function messagesInTree(path: string, sessionId: string, counter: RecordCounter): ParsedRecord[] {
  const storage = dirname(dirname(dirname(path)));
  const recordsIn = (kind: string, id: string): JsonObject[] =>
    /^\w+$/.test(id)
      ? pathsIn(join(storage, kind, id), /\.json$/)
          .filter(isFile)
          .flatMap((file) => [...counter.read(file, { log: relativeLogPath(path, file) })].map(({ record }) => record))
      : [];
  return recordsIn('message', sessionId).map((info, at) => ({
    line: at + 1,
    record: { info, parts: recordsIn('part', asText(info.id)) },
  }));
}

function readFile(path: string, options: ReadOptions): Session {
  const log = new SessionLog(options);
  const [entry = { line: 1, record: {} }] = [...log.counter.read(path)];
  const { record } = entry;
  if ('info' in record)
    return sessionOfMessages(log, asObject(record.info), log.counter.countRecords(itemsOf(entry, 'messages')));
  return sessionOfMessages(log, record, messagesInTree(path, asText(record.id), log.counter));
}

function readIds(path: string): SessionIds | null {
  const start = readStart(path);
  const [id, parentId = null] = [/"id":\s*"(ses_\w+)"/, /"parentID":\s*"(ses_\w+)"/].map((key) => key.exec(start)?.[1]);
  return id ? { id, parentId } : null;
}

export const openCode: Format = {
  id: 'opencode',
  recognises: (record: JsonObject): boolean =>
    (SESSION_ID.test(asText(asObject(record.info).id)) && Array.isArray(record.messages)) ||
    (SESSION_ID.test(asText(record.id)) && 'projectID' in record),
  read: readerWithSubAgents(readFile),
  defaultFolders,
  relatedFileFinder: () => descendantFinder(/\.json(?:\.gz)?$/, readIds, (path) => [dirname(path)]),
};
