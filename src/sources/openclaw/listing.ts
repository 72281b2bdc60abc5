import { groupBy } from '../../base/group.ts';
import { asNonEmptyString, asNumber, asText, type JsonObject } from '../../base/json.ts';
import { type Database, hasRows, listColumns, listTables } from '../input/sqlite.ts';
import { groupByRootSession, type ListedSession } from '../session-families.ts';
import { entryColumnOf } from './entries.ts';

const NEWEST_KNOWN_SCHEMA = 23;
const NEWER_TABLE_REGEX = /^(?:session_)?transcript(?:s|_events|_entries)?_v\d+$/;
const SUB_AGENT_KEY_REGEX = /(?:^|:)subagent:/;
const SUB_AGENT_KEYS_REGEX = /agent:[\w-]{1,100}:subagent:[\w:-]{1,200}/g;

export interface OpenClawSession extends ListedSession {
  /** Names a chat, which gets a new session at each reset. Sub-agents and their parents refer to each other by it. */
  key: string;
  /** The key of the chat that spawned this session. Its own key if that is unknown, and null for a person's session. */
  spawnedBy: string | null;
  created: number;
  /** The ids under which its rows are stored, oldest first. A rewind copies the session to a new id. */
  storedIds: string[];
}

function selectAll(database: Database, table: string, columns: string): JsonObject[] {
  const isPresent = listTables(database).includes(table);
  return isPresent ? database.prepare<[], JsonObject>(`SELECT ${columns} FROM ${table}`).all() : [];
}

/** Says why some or all sessions cannot be read. */
export function findUnknownLayout(database: Database): string | null {
  const tables = listTables(database);
  const newer = tables.find((name) => NEWER_TABLE_REGEX.test(name) && hasRows(database, name));
  if (newer) return `table ${newer}`;
  const schema = Math.max(
    Number(database.pragma('user_version', { simple: true })),
    ...selectAll(database, 'schema_meta', '*').map((row) => asNumber(row.schema_version) ?? 0),
  );
  if (!tables.includes('transcript_events')) {
    // Before it had the transcripts, this database had only logins and caches.
    const isOlder = schema > 0 && schema < NEWEST_KNOWN_SCHEMA && !tables.some((name) => /transcript/.test(name));
    return isOlder ? null : 'no table of transcripts';
  }
  const hasSessions = tables.includes('session_windows') && hasRows(database, 'session_windows');
  return schema > NEWEST_KNOWN_SCHEMA && hasSessions && !hasRows(database, 'transcript_events')
    ? 'sessions with no rows in transcript_events'
    : null;
}

function listStoredSessions(database: Database): OpenClawSession[] {
  const windows = new Map(selectAll(database, 'session_windows', '*').map((row) => [row.session_id, row]));
  const stored = [
    ...selectAll(database, 'session_transcript_archives', 'session_id, session_key, created_at AS time'),
    ...selectAll(database, 'session_transcript_cold_archives', 'session_id, archive_name'),
    ...database
      .prepare<[], JsonObject>(
        `SELECT session_id, events, last,
           (SELECT created_at FROM transcript_events WHERE session_id = counted.session_id AND seq = last) AS time
         FROM (SELECT session_id, count(*) AS events, max(seq) AS last FROM transcript_events GROUP BY session_id) AS counted`,
      )
      .all(),
  ];
  return Array.from(
    groupBy(stored, (row) => asText(row.session_id)),
    ([id, rows]) => {
      const window = windows.get(id) ?? {};
      const key = asText(window.session_key ?? rows[0]?.session_key);
      const times = [window.transcript_updated_at ?? window.updated_at, ...rows.map(({ time }) => time)];
      const written = Math.max(...times.map((time) => asNumber(time) ?? 0));
      // A thread or a fork that a person started has a `parent_session_key` too.
      const requester = SUB_AGENT_KEY_REGEX.test(key) ? (asNonEmptyString(window.parent_session_key) ?? key) : null;
      return {
        id,
        key,
        parentId: null,
        spawnedBy: asNonEmptyString(window.spawned_by) ?? requester,
        created: asNumber(window.created_at) ?? written,
        storedIds: [id],
        written,
        state: JSON.stringify(rows),
      };
    },
  ).sort((a, b) => a.created - b.created);
}

/** A rewind copies a chat's entries to a new session and adds a `leaf` entry. The copy continues the original. */
function mergeRewoundCopies(database: Database, chat: OpenClawSession[], entryColumn: string): OpenClawSession[] {
  if (chat.length === 1) return chat;
  const firstEntry = database
    .prepare(`SELECT hex(${entryColumn}) FROM transcript_events WHERE session_id = ? ORDER BY seq LIMIT 1 OFFSET 1`)
    .pluck();
  const leaf = database.prepare(
    `SELECT 1 FROM transcript_events WHERE session_id = ? AND event_json LIKE '{"type":"leaf"%'`,
  );
  const originals = new Map<unknown, OpenClawSession>();
  return chat.filter((session) => {
    const entry = firstEntry.get(session.id) ?? session;
    const original = originals.get(entry);
    if (!original) originals.set(entry, session);
    if (!original || leaf.get(session.id) === undefined) return true;
    original.storedIds.push(session.id);
    original.written = Math.max(original.written, session.written);
    original.state += session.state;
    return false;
  });
}

/** Deleting a sub-agent's session drops its link to the parent, but the result of the parent's call names its key. */
function findSpawningSessions(database: Database): Map<string, string> {
  const rows = database
    .prepare<[], [string, string]>(
      "SELECT session_id, event_json FROM transcript_events WHERE instr(event_json, 'childSessionKey') ORDER BY created_at DESC",
    )
    .raw()
    .all();
  return new Map(
    rows.flatMap(([id, json]) => (String(json).match(SUB_AGENT_KEYS_REGEX) ?? []).map((key) => [key, id])),
  );
}

/** Maps each top-level session's id to that session and the sub-agents that it spawned in the same database. */
export function listSessionFamilies(database: Database): Map<string, OpenClawSession[]> {
  if (listColumns(database, 'transcript_events').length === 0) return new Map();
  const entryColumn = entryColumnOf(database);
  const sessions = [...groupBy(listStoredSessions(database), ({ key, id }) => key || id).values()].flatMap((chat) =>
    mergeRewoundCopies(database, chat, entryColumn),
  );
  const chats = groupBy(sessions, ({ key }) => key);
  const owners = new Map(sessions.flatMap(({ id, storedIds }) => storedIds.map((each) => [each, id])));
  const spawners = sessions.some(({ key, spawnedBy }) => key === spawnedBy) ? findSpawningSessions(database) : null;
  for (const session of sessions) {
    const { key, spawnedBy, created } = session;
    if (spawnedBy === null) continue;
    const chat = spawnedBy === key ? [] : (chats.get(spawnedBy) ?? []);
    // An archived session is dated by its end, so it is the parent if no session had begun by then.
    const parent = chat.findLast((each) => each.created <= created) ?? chat[0];
    session.parentId = parent?.id ?? owners.get(spawners?.get(key) ?? '') ?? null;
  }
  return groupByRootSession(sessions);
}
