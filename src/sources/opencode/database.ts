import { basename } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { asObject, type JsonObject, parseJson } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import type { Format, ReadOptions, SessionInFile } from '../format.ts';
import type { ParsedRecord } from '../input/records.ts';
import {
  describeStoreVersion,
  describeUnknownLayout,
  parseJsonColumn,
  SQLITE_HEADER,
  withAgentDatabase,
} from '../input/sqlite.ts';
import { groupByRootSession, toSessionsInFile } from '../session-families.ts';
import { SessionLog } from '../session-log.ts';
import { requireReadableRecords } from '../unknown-records.ts';
import { buildSessionWithSubAgents, type Conversation } from './conversation.ts';
import { OpenCodeTables, type SessionRows } from './tables.ts';

const AGENT = 'opencode';

export const DATABASE_NAME_REGEX: RegExp = /^opencode.*\.db$/;

function withTables<Result>(path: string, query: (tables: OpenCodeTables) => Result): Result {
  return withAgentDatabase(AGENT, path, (database) => query(new OpenCodeTables(database)));
}

function listRootSessions(path: string, onProblem: (message: string) => void): SessionInFile[] {
  const [unknown, sessions] = withTables(
    path,
    (tables) => [tables.findUnknownLayout(), tables.listSessions()] as const,
  );
  if (unknown) onProblem(describeUnknownLayout(AGENT, path, unknown));
  return toSessionsInFile(groupByRootSession(sessions));
}

function toConversation(
  { version, session, messages, partsByMessage }: SessionRows,
  options: ReadOptions,
): Conversation {
  const log = new SessionLog(options);
  const records = messages.flatMap((message, at): ParsedRecord[] => {
    // A database has no lines, so use the message's number.
    const line = at + 1;
    const [data, ...parts] = [message, ...(partsByMessage.get(message.id) ?? [])].map((row): JsonObject | null => {
      const record = parseJsonColumn(row.data, line);
      if (!record) log.counter.countDamaged(line);
      return record && { ...record, id: row.id ?? record.id };
    });
    if (!data) return [];
    const content = parts.length > 0 ? parts : data.content;
    return [{ line, record: version === 1 ? { info: data, parts } : { ...data, type: message.type, content } }];
  });
  const revert = session.revert ? parseJson(String(session.revert)) : null;
  if (revert === undefined) log.counter.countDamaged(1);
  const info = {
    ...session,
    parentID: session.parent_id,
    fork: { sessionID: session.fork_session_id },
    revert: asObject(revert),
    time: { created: session.time_created },
  };
  log.counter.tallyRecords([info, ...records]);
  return { log, info, messages: records };
}

function read(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const [root, ...descendants] = withTables(path, (tables) => tables.loadFamily(options.part));
  if (!root) throw new UserError(`the session ${options.part} is no longer in this database`);
  const session = buildSessionWithSubAgents(
    toConversation(root, options),
    descendants.map((rows) => [`${basename(path)}#${rows.session.id}`, toConversation(rows, options)]),
    (began, time) =>
      withTables(path, (tables) => tables.loadEarlierOpenings(began, time)).flatMap((rows) =>
        toConversation(rows, {}).messages.map(({ record }) => record),
      ),
  );
  return requireReadableRecords(session, () => describeStoreVersion(AGENT, path));
}

export const openCodeDatabase: Format = {
  id: 'opencode-database',
  recognises: () => false,
  // Opening a database can create files next to it, so open it only if it looks like OpenCode's.
  recognisesFile: (start: string, path: string): boolean =>
    start.startsWith(SQLITE_HEADER)
      ? /opencode/.test(basename(path)) || /CREATE TABLE .?(?:part|session_v2)\b/.test(start)
      : DATABASE_NAME_REGEX.test(basename(path)),
  recognisesTables: (names: string[]): boolean =>
    names.some((name) => /^session_v\d+$/.test(name)) || ['session', 'part'].every((name) => names.includes(name)),
  read,
  parts: listRootSessions,
  workingFolder: (path: string, part?: string): string | null =>
    withTables(path, (tables) => tables.workingFolder(part)),
};
