import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import Sqlite from 'better-sqlite3';
import { UserError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { isObject, type JsonObject, parseJson } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import { isFile } from '../folders.ts';
import type { Format, ReadOptions, SessionInFile } from '../format.ts';
import type { ParsedRecord } from '../input/records.ts';
import { SessionLog } from '../session-log.ts';
import { withNestedSubAgents } from '../sub-agents.ts';
import { decodeUtf8 } from '../text-file.ts';
import { buildSessionFromMessages } from './messages.ts';

interface SessionRow {
  id: string;
  parent_id: string | null;
  directory: string;
  title: string;
  version: string;
  time_created: number;
}

interface MessageOrPartRow {
  id: string;
  owner: string;
  data: Buffer;
}

/** Maps each session to its top-level ancestor. A session that is not a sub-agent's maps to itself. */
const SESSION_ROOTS_SQL = `WITH RECURSIVE family (id, root) AS (
  SELECT id, id FROM session WHERE parent_id IS NULL OR parent_id NOT IN (SELECT id FROM session)
  UNION SELECT session.id, root FROM session JOIN family ON session.parent_id = family.id
)`;

function withDatabase<Result>(path: string, use: (database: Sqlite.Database) => Result): Result {
  // SQLite opens these automatically, and would block for ever on a pipe.
  for (const file of [`${path}-journal`, `${path}-wal`, `${path}-shm`])
    if (existsSync(file) && !isFile(file)) throw new UserError(`${file}: not a regular file`);
  const database = new Sqlite(path, { readonly: true });
  try {
    // A single transaction gives a consistent snapshot while OpenCode may be writing.
    return database.transaction(use)(database);
  } finally {
    database.close();
  }
}

function listRootSessions(path: string): SessionInFile[] {
  return withDatabase(path, (database) => {
    const found = database
      .prepare<[], SessionInFile>(
        `${SESSION_ROOTS_SQL} SELECT root AS id,
           max(max(time_updated), coalesce(max((SELECT max(time_updated) FROM message WHERE session_id = session.id)), 0)) AS written
         FROM family JOIN session USING (id) GROUP BY root ORDER BY root`,
      )
      .all();
    const has = (table: string): boolean =>
      database.prepare('SELECT 1 FROM sqlite_master WHERE name = ?').get(table) !== undefined &&
      database.prepare(`SELECT 1 FROM ${table}`).get() !== undefined;
    if (!has('message') && has('session_message'))
      throw new UserError('its messages are in a newer table than obs reads; score the output of "opencode export"');
    return found;
  });
}

/** Returns null if the row is not a JSON object in UTF-8. */
function parseRowJson({ data }: MessageOrPartRow): JsonObject | null {
  try {
    const record = parseJson(decodeUtf8(data));
    return isObject(record) ? record : null;
  } catch {
    return null;
  }
}

function readSession(database: Sqlite.Database, row: SessionRow, options: ReadOptions): Session {
  const log = new SessionLog(options);
  const select = (table: string, key: string): MessageOrPartRow[] =>
    database
      .prepare<[string], MessageOrPartRow>(
        `SELECT id, ${key} AS owner, CAST(data AS BLOB) AS data FROM ${table} WHERE session_id = ? ORDER BY ${table === 'message' ? 'time_created,' : ''} id`,
      )
      .all(row.id);
  const partsOf = groupBy(select('part', 'message_id'), ({ owner }) => owner);
  const messages = select('message', 'session_id').flatMap((message, at): ParsedRecord[] => {
    // A database has no lines, so use the message's number.
    const line = at + 1;
    const [info, ...parts] = [message, ...(partsOf.get(message.id) ?? [])].map(parseRowJson);
    for (const record of [info, ...parts]) if (!record) log.counter.countDamaged(line);
    return info ? [{ line, record: { info: { ...info, id: message.id }, parts } }] : [];
  });
  const info = { ...row, parentID: row.parent_id, time: { created: row.time_created } };
  return buildSessionFromMessages(log, log.counter.tallyRecords([info])[0] ?? {}, log.counter.tallyRecords(messages));
}

function read(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  return withDatabase(path, (database) => {
    const [session, ...descendants] = database
      .prepare<[string | undefined], SessionRow>(
        `WITH RECURSIVE family (id) AS (SELECT ? UNION SELECT session.id FROM session JOIN family ON parent_id = family.id)
         SELECT session.* FROM family CROSS JOIN session USING (id)`,
      )
      .all(options.part)
      .map((row) => readSession(database, row, options));
    if (!session) throw new UserError(`the session ${options.part} is no longer in this database`);
    return withNestedSubAgents(
      session,
      descendants.map((each) => ({ session: each, log: `${basename(path)}#${each.id}` })),
    );
  });
}

export const openCodeDatabase: Format = {
  id: 'opencode-database',
  recognises: () => false,
  // Opening a database can create files next to it, so open it only if it looks like OpenCode's.
  recognisesFile: (start: string, path: string): boolean =>
    start.startsWith('SQLite format 3') && (/opencode/.test(basename(path)) || /CREATE TABLE .?part\b/.test(start)),
  read,
  parts: listRootSessions,
  workingFolder: (path: string, part?: string): string | null =>
    withDatabase(path, (database) =>
      database.prepare<[string | undefined], string>('SELECT directory FROM session WHERE id = ?').pluck().get(part),
    ) ?? null,
};
