import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { asObject, asText, type JsonObject } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import { isFile, listFolderPaths, pathInXdgDataHome, relativeLogPath } from '../folders.ts';
import type { EnvironmentVariables, Format, LogFolder, ReadOptions } from '../format.ts';
import { readFileStartText } from '../input/bytes.ts';
import type { RecordCounter } from '../input/record-counter.ts';
import { nestedRecordsOf, type ParsedRecord } from '../input/records.ts';
import { SessionLog } from '../session-log.ts';
import { createReaderWithSubAgents, createSubAgentLogFinder, type SessionAndParentIds } from '../sub-agent-files.ts';
import { buildSessionFromMessages } from './messages.ts';

const SESSION_ID_REGEX = /^ses_\w+$/;

function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  const path = environment.OPENCODE_DATA_DIR || pathInXdgDataHome(environment, 'opencode');
  const tree = join(path, 'storage', 'session');
  return [
    {
      agent: 'opencode',
      path,
      logPaths: () => [...listFolderPaths(path, /^opencode.*\.db$/), tree].filter(existsSync),
    },
  ];
}

/** Before the database, each message and each part was a file. A message's number is used as its line. */
function readMessageFiles(path: string, sessionId: string, counter: RecordCounter): ParsedRecord[] {
  const storage = dirname(dirname(dirname(path)));
  const recordsIn = (kind: string, id: string): JsonObject[] =>
    /^\w+$/.test(id)
      ? listFolderPaths(join(storage, kind, id), /\.json$/)
          .filter(isFile)
          .flatMap((file) => [...counter.read(file, { log: relativeLogPath(path, file) })].map(({ record }) => record))
      : [];
  return recordsIn('message', sessionId).map((info, at) => ({
    line: at + 1,
    record: { info, parts: recordsIn('part', asText(info.id)) },
  }));
}

function readSessionFile(path: string, options: ReadOptions): Session {
  const log = new SessionLog(options);
  const [entry = { line: 1, record: {} }] = [...log.counter.read(path)];
  const { record } = entry;
  if ('info' in record)
    return buildSessionFromMessages(
      log,
      asObject(record.info),
      log.counter.tallyRecords(nestedRecordsOf(entry, 'messages')),
    );
  return buildSessionFromMessages(log, record, readMessageFiles(path, asText(record.id), log.counter));
}

function readSessionAndParentIds(path: string): SessionAndParentIds | null {
  const start = readFileStartText(path);
  const [id, parentId = null] = [/"id":\s*"(ses_\w+)"/, /"parentID":\s*"(ses_\w+)"/].map((key) => key.exec(start)?.[1]);
  return id ? { id, parentId } : null;
}

export const openCode: Format = {
  id: 'opencode',
  recognises: (record: JsonObject): boolean =>
    (SESSION_ID_REGEX.test(asText(asObject(record.info).id)) && Array.isArray(record.messages)) ||
    (SESSION_ID_REGEX.test(asText(record.id)) && 'projectID' in record),
  read: createReaderWithSubAgents(readSessionFile),
  defaultFolders,
  relatedFileFinder: () =>
    createSubAgentLogFinder(/\.json(?:\.gz)?$/, readSessionAndParentIds, (path) => [dirname(path)]),
};
