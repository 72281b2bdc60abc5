import { groupBy } from '../../base/group.ts';
import { asNonEmptyString, asNumber, type JsonObject } from '../../base/json.ts';
import { type Database, hasRows, listColumns, listTables } from '../input/sqlite.ts';
import type { ListedSession } from '../session-families.ts';

/** The tables of one version of OpenCode. An upgraded database has both sets. */
interface TableSet {
  version: 1 | 2;
  sessions: string;
  messages: string;
  parts: string;
  messageQuery: string;
  partQuery: string;
}

const TABLE_SETS: TableSet[] = [
  {
    version: 2,
    sessions: 'session_v2',
    messages: 'session_message',
    parts: 'session_part',
    messageQuery:
      'SELECT id, type, CAST(data AS BLOB) AS data FROM session_message WHERE session_id = ? ORDER BY seq LIMIT ?',
    partQuery: 'SELECT message_id, CAST(data AS BLOB) AS data FROM session_part WHERE session_id = ? ORDER BY ordinal',
  },
  {
    version: 1,
    sessions: 'session',
    messages: 'message',
    parts: 'part',
    messageQuery:
      'SELECT id, CAST(data AS BLOB) AS data FROM message WHERE session_id = ? ORDER BY time_created, id LIMIT ?',
    partQuery: 'SELECT id, message_id, CAST(data AS BLOB) AS data FROM part WHERE session_id = ? ORDER BY id',
  },
];

const NEWER_TABLE_REGEX = /^(?:session_v(?!2$)|(?:session_)?message_v)\d+$/;
const NO_LIMIT = -1;

/** A row of `session` or `session_v2`. The columns vary between versions. */
export interface SessionRow extends JsonObject {
  id: string;
}

export interface DataRow {
  id?: string;
  type?: string;
  message_id?: string;
  data: Buffer | null;
}

export interface SessionRows {
  version: 1 | 2;
  session: SessionRow;
  messages: DataRow[];
  partsByMessage: Map<string | undefined, DataRow[]>;
}

interface FoundSession {
  tables: TableSet;
  session: SessionRow;
}

/** Queries for an OpenCode database of either version. */
export class OpenCodeTables {
  private readonly database: Database;
  private readonly names: string[];
  private readonly sets: TableSet[];

  constructor(database: Database) {
    this.database = database;
    this.names = listTables(database);
    // OpenCode 1 can have `session_message` too, so go by the table of sessions.
    this.sets = TABLE_SETS.filter(({ sessions }) => this.names.includes(sessions));
  }

  /** Says why some or all sessions cannot be read. An upgrade leaves the old tables, so they prove nothing. */
  findUnknownLayout(): string | null {
    const { database, names, sets } = this;
    if (sets.length === 0) return 'no table of sessions';
    const newer = names.find((name) => NEWER_TABLE_REGEX.test(name) && hasRows(database, name));
    if (newer) return `table ${newer}`;
    if (sets.some(({ messages }) => hasRows(database, messages))) return null;
    // OpenCode 1 writes notices, such as a change of model, to `session_message`.
    const hasMessages = (table: string): boolean =>
      table === 'session_message' && listColumns(database, table).includes('type')
        ? database.prepare("SELECT 1 FROM session_message WHERE type = 'assistant'").get() !== undefined
        : hasRows(database, table);
    const other = names.find((name) => /message|transcript|turn/.test(name) && hasMessages(name));
    return other ? `messages in table ${other}` : null;
  }

  /** An upgrade copies a session under the same id. The old one is used only if OpenCode 1 continued it afterwards. */
  private findSessions(condition: string, ...values: unknown[]): FoundSession[] {
    const found = new Map<string, FoundSession>();
    for (const tables of this.sets) {
      const query = this.database.prepare<unknown[], SessionRow>(`SELECT * FROM ${tables.sessions} WHERE ${condition}`);
      for (const session of query.all(...values)) {
        const copy = found.get(session.id)?.session;
        if (!copy || this.isContinuedAfter(session, Number(copy.time_updated)))
          found.set(session.id, { tables, session });
      }
    }
    return [...found.values()];
  }

  private isContinuedAfter({ id, time_updated }: SessionRow, time: number): boolean {
    const query = 'SELECT 1 FROM message WHERE session_id = ? AND time_created > ?';
    return Number(time_updated) > time && this.database.prepare(query).get(id, time) !== undefined;
  }

  private summariseRows(table: string, time: string): Map<string, [count: number, latest: number | null]> {
    const query = `SELECT session_id, count(*), max(${time}) FROM ${table} GROUP BY session_id`;
    const rows = this.database.prepare<[], [string, number, number | null]>(query).raw().all();
    return new Map(rows.map(([id, count, latest]) => [id, [count, latest]]));
  }

  private hasPartTable({ version, parts }: TableSet): boolean {
    return version === 1 || this.names.includes(parts);
  }

  listSessions(): ListedSession[] {
    return [...groupBy(this.findSessions('true'), ({ tables }) => tables)].flatMap(([tables, found]) => {
      const messages = this.summariseRows(tables.messages, 'time_updated');
      // Parts are most of the file, and counting them needs only an index.
      const parts = this.hasPartTable(tables) ? this.summariseRows(tables.parts, 'NULL') : null;
      return found.map(({ session: { id, parent_id, time_updated, revert } }) => ({
        id,
        parentId: asNonEmptyString(parent_id),
        written: Math.max(asNumber(time_updated) ?? 0, asNumber(messages.get(id)?.[1]) ?? 0),
        state: [tables.version, messages.get(id), parts?.get(id), revert].join(),
      }));
    });
  }

  workingFolder(id: string | undefined): string | null {
    return asNonEmptyString(this.findSessions('id = ?', id)[0]?.session.directory);
  }

  private loadRows({ tables, session }: FoundSession, maxMessages: number): SessionRows {
    const { database } = this;
    const parts = this.hasPartTable(tables)
      ? database.prepare<[string], DataRow>(tables.partQuery).all(session.id)
      : [];
    return {
      version: tables.version,
      session,
      messages: database.prepare<[string, number], DataRow>(tables.messageQuery).all(session.id, maxMessages),
      partsByMessage: groupBy(parts, ({ message_id }) => message_id),
    };
  }

  /** The session, and then its sub-agents at any depth. */
  loadFamily(id: string | undefined): SessionRows[] {
    const family = new Map(this.findSessions('id = ?', id).map((each) => [each.session.id, each]));
    for (const parent of family.keys())
      for (const child of this.findSessions('parent_id = ?', parent)) family.set(child.session.id, child);
    return [...family.values()].map((each) => this.loadRows(each, NO_LIMIT));
  }

  /** The first message of each session that began before `began` and has a message from `time`. */
  loadEarlierOpenings(began: number, time: number): SessionRows[] {
    const owners = this.sets.map(({ messages }) => `SELECT session_id FROM ${messages} WHERE time_created = @time`);
    return this.findSessions(`time_created < @began AND id IN (${owners.join(' UNION ')})`, { began, time }).map(
      (each) => this.loadRows(each, 1),
    );
  }
}
