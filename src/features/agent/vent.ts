import { resolve } from 'node:path';
import { digest, newIdAndTime } from '../../base/digest.ts';
import { errorMessageOf, UserError } from '../../base/errors.ts';
import { truncate } from '../../base/excerpt.ts';
import { excerpt } from '../../base/one-line.ts';
import { looksLikePath } from '../../base/path.ts';
import { dataFolder, nearestFolderWith } from '../../config/locations.ts';
import { redactForSending } from '../../endpoint/openai-embedder.ts';
import { FRICTION_OWNERS, type FrictionOwner } from '../../lessons/owners.ts';
import { createFailureEntry, type FailureEntry, type TaskRef, taskRefForFolder } from '../../lessons/records.ts';
import { type FrictionLog, readFrictionLog } from '../../sources/gptme/friction-log.ts';
import { detectCallingSession } from '../../sources/running-session.ts';
import { withFailureTables } from '../../store/failure-corpus.ts';
import type { CommonOptions } from '../../workspace/workspace.ts';
import {
  DUPLICATE_VENT_WINDOW_MS,
  entryToVent,
  isDuplicateVent,
  type Vent,
  withoutDuplicateVents,
} from './compute/friction.ts';

export interface VentOptions extends CommonOptions {
  owner?: FrictionOwner;
  /** A session id, which need not be stored yet, or a path. Defaults to the session named in the environment. */
  session?: string;
  agent?: string;
}

export interface VentResult {
  /** False if the vent repeats a recent one. */
  recorded: boolean;
  vent: Vent;
}

export interface ImportedVents {
  imported: number;
  /** Vents that were already imported, or forgotten. */
  known: number;
  repeats: number;
  skipped: FrictionLog['skipped'];
  /** Line numbers of vents that name an unknown owner. They are imported without an owner. */
  unknown_owners: number[];
}

const MAX_MESSAGE_LENGTH = 2000;
const MAX_NAME_LENGTH = 200;

function shortenNameOrNull(text: string | null | undefined): string | null {
  return excerpt(text ?? '', MAX_NAME_LENGTH) || null;
}

function createVentEntry(
  record: Pick<FailureEntry, 'id' | 'at'>,
  text: string,
  owner: FrictionOwner | undefined,
  taskRef: TaskRef,
): FailureEntry {
  return createFailureEntry({
    ...record,
    source: 'vent',
    severity: 'medium',
    text: truncate(text, MAX_MESSAGE_LENGTH),
    owner,
    ...taskRef,
  });
}

/** Finds the vent's session and project. An id is used as given, because a running session is not stored yet. */
async function resolveTaskRef(options: VentOptions): Promise<TaskRef> {
  const { session, agent, env = process.env } = options;
  if (session !== undefined && looksLikePath(session))
    return (await import('../failures/index.ts')).withNoteLocation(options, async (taskRef) => taskRef);
  const cwd = resolve(options.cwd ?? '.');
  const running = detectCallingSession(env, agent);
  const isOwn = session === undefined || session === running?.id;
  return {
    ...taskRefForFolder(nearestFolderWith('.git', cwd) ?? cwd),
    session_id: shortenNameOrNull(session ?? running?.id),
    agent: shortenNameOrNull(agent ?? (isOwn ? running?.agent : null)),
  };
}

/** Records friction, unless the same session recorded the same message in the last ten minutes. */
export async function vent(message: string, options: VentOptions = {}): Promise<VentResult> {
  const { owner, env = process.env } = options;
  if (owner !== undefined && !FRICTION_OWNERS.includes(owner))
    throw new UserError(`--owner must be one of ${FRICTION_OWNERS.join(', ')}, not "${owner}"`);
  const [text = ''] = await redactForSending([message]);
  if (text === '') throw new UserError('the message is empty; describe the problem');
  const taskRef = await resolveTaskRef(options);
  return withFailureTables(dataFolder(env), 'write', ({ entries }) => {
    const entry = createVentEntry(newIdAndTime(), text, owner, taskRef);
    const recent = entries.ofSource('vent', new Date(Date.now() - DUPLICATE_VENT_WINDOW_MS).toISOString());
    const earlier = recent.findLast((each) => isDuplicateVent(entry, each));
    if (!earlier) entries.addNew([entry]);
    return { recorded: !earlier, vent: entryToVent(earlier ?? entry) };
  });
}

function loadFrictionLog(path: string, cwd: string): FrictionLog {
  let log: FrictionLog;
  try {
    log = readFrictionLog(resolve(cwd, path));
  } catch (error) {
    throw new UserError(`${path}: ${errorMessageOf(error)}`);
  }
  const [first] = log.skipped;
  if (first && log.entries.length === 0)
    throw new UserError(`${path}: not a friction ledger: line ${first.line}: ${first.cause}`);
  return log;
}

/** Imports new vents from gptme's `friction-ledger.jsonl`. */
export async function importVents(path: string, options: CommonOptions = {}): Promise<ImportedVents> {
  const { entries: lines, skipped } = loadFrictionLog(path, options.cwd ?? '.');
  const texts = await redactForSending(lines.map(({ message }) => message));

  const unknown_owners: number[] = [];
  const incoming = lines.map(({ line, time, workspace, harness, owner, sessionId, model }, at) => {
    const known = FRICTION_OWNERS.find((each) => each === owner?.trim().toLowerCase());
    if (owner !== null && !known) unknown_owners.push(line);
    const taskRef = {
      ...taskRefForFolder(workspace),
      session_id: shortenNameOrNull(sessionId),
      agent: shortenNameOrNull(harness),
      model: shortenNameOrNull(model),
    };
    const text = texts[at] ?? '';
    const id = digest('vent', time, text, workspace, harness, sessionId, known ?? null);
    return createVentEntry({ id, at: new Date(time).toISOString() }, text, known, taskRef);
  });
  return withFailureTables(dataFolder(options.env ?? process.env), 'write', (tables) => {
    const [stored, forgotten] = [tables.entries.ofSource('vent'), tables.forgottenHashes()];
    const ids = new Set([...forgotten, ...stored.map(({ id }) => id)]);
    const unseen = incoming.filter(({ id }) => !ids.has(id));
    // Deduplicate against forgotten vents too, or their repeats would be imported in their place.
    const existing = [...stored, ...incoming.filter(({ id }) => forgotten.has(id))];
    const imported = tables.entries.addNew(withoutDuplicateVents(unseen, existing)).length;
    return {
      imported,
      known: incoming.length - unseen.length,
      repeats: unseen.length - imported,
      skipped,
      unknown_owners,
    };
  });
}
