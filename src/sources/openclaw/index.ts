import { basename } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { asNonEmptyString, asText } from '../../base/json.ts';
import { type Session, stepsOf } from '../../session/session.ts';
import { isFile, listFolderPaths } from '../folders.ts';
import type { Format, ReadOptions, SessionInFile } from '../format.ts';
import { findInFirstRecords } from '../input/records.ts';
import {
  type Database,
  databaseState,
  describeStoreVersion,
  describeUnknownLayout,
  SQLITE_HEADER,
  withAgentDatabase,
} from '../input/sqlite.ts';
import { readPi } from '../pi/read.ts';
import { toSessionsInFile } from '../session-families.ts';
import { withNestedSubAgents } from '../sub-agents.ts';
import { requireReadableRecords } from '../unknown-records.ts';
import { loadStoredEntries, readEntries, type StoredEntries } from './entries.ts';
import { DATABASE_NAME, databasesForSessionsFolder, defaultFolders, sessionsFolderOf } from './folders.ts';
import { findUnknownLayout, listSessionFamilies, type OpenClawSession } from './listing.ts';

const AGENT = 'openclaw';

/** Finding one session's sub-agents takes a listing of the whole database, and a scan reads every session. */
let lastListing: { state: string; families: Map<string, OpenClawSession[]> } | null = null;

function withFamilies<Result>(
  path: string,
  query: (families: Map<string, OpenClawSession[]>, database: Database) => Result,
): Result {
  const state = databaseState(path);
  return withAgentDatabase(AGENT, path, (database) => {
    if (lastListing?.state !== state) lastListing = { state, families: listSessionFamilies(database) };
    return query(lastListing.families, database);
  });
}

function listRootSessions(path: string, onProblem: (message: string) => void): SessionInFile[] {
  lastListing = null;
  const [families, unknown] = withFamilies(path, (all, database) => [all, findUnknownLayout(database)] as const);
  if (unknown) onProblem(describeUnknownLayout(AGENT, path, unknown));
  return toSessionsInFile(families);
}

function buildSession(path: string, listed: OpenClawSession, stored: StoredEntries[], options: ReadOptions): Session {
  const session = readPi(path, [], { ...options, records: () => readEntries(path, stored) });
  const { id, parentId, spawnedBy } = listed;
  const events = session.events.map((event) =>
    event.kind === 'prompt' && spawnedBy !== null ? { ...event, origin: 'generated' as const } : event,
  );
  return { ...session, id, agent: AGENT, parentId: parentId ?? spawnedBy, events };
}

function read(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const members = withFamilies(path, (families, database) =>
    (families.get(options.part ?? '') ?? []).map((listed) => ({
      listed,
      stored: listed.storedIds.map((id) => loadStoredEntries(database, id)),
    })),
  );
  const sessions = new Map(
    members.map(({ listed, stored }) => [listed.id, buildSession(path, listed, stored, options)]),
  );
  const root = sessions.get(options.part ?? '');
  if (!root) throw new UserError(`the session ${options.part} is no longer in this database`);
  const subAgents = members.flatMap(({ listed: { id, key, parentId } }) => {
    const session = sessions.get(id);
    const steps = stepsOf(sessions.get(parentId ?? '')?.events ?? []);
    const starter = steps.find(({ toolKind, output }) => toolKind === 'agent' && output.includes(key));
    return session && session !== root ? { session, starter, log: `${basename(path)}#${id}` } : [];
  });
  return requireReadableRecords(withNestedSubAgents(root, subAgents), () => describeStoreVersion(AGENT, path));
}

/** An import can leave a session's JSONL file behind, and an archived session is also written to a file. */
function findCopiesInFiles(path: string): string[] {
  const ids = withFamilies(
    path,
    (families) => new Set([...families.values()].flat().flatMap(({ storedIds }) => storedIds)),
  );
  return listFolderPaths(sessionsFolderOf(path), /\.jsonl/).filter((file) => {
    try {
      return isFile(file) && ids.has(findInFirstRecords(file, ({ id }) => asText(id)) ?? '');
    } catch {
      // Ignore an unreadable log here. `discover` reports it separately.
      return false;
    }
  });
}

function workingFolder(path: string, part: string = ''): string | null {
  const stored = withAgentDatabase(AGENT, path, (database) => loadStoredEntries(database, part));
  const [header] = readEntries(path, [stored]);
  return asNonEmptyString(header?.record?.cwd);
}

/** OpenClaw keeps pi's entries as rows. Its older JSONL logs are read as pi's. */
export const openClawDatabase: Format = {
  id: 'openclaw-database',
  recognises: () => false,
  recognisesFile: (start: string, path: string): boolean =>
    basename(path) === DATABASE_NAME ||
    (start.startsWith(SQLITE_HEADER) && /CREATE TABLE .?transcript_events\b/.test(start)),
  recognisesTables: (names: string[]): boolean => names.includes('transcript_events'),
  read,
  parts: listRootSessions,
  copiesInFiles: findCopiesInFiles,
  transcriptsForFolder: databasesForSessionsFolder,
  workingFolder,
  defaultFolders,
};
