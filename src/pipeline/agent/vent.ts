import { resolve } from 'node:path';
import { isRepeat, REPEAT_MS, type Vent, ventOf, withoutRepeats } from '../../autonomy/friction.ts';
import { digest, newRecord } from '../../base/digest.ts';
import { causeOf, UserError } from '../../base/errors.ts';
import { excerpt, shortened } from '../../base/excerpt.ts';
import { looksLikePath } from '../../base/path.ts';
import { dataFolder, nearestFolderWith } from '../../config/locations.ts';

import { screened } from '../../endpoint/openai-embedder.ts';
import { OWNERS, type Owner } from '../../lessons/owners.ts';
import { type Entry, inFolder, newEntry, type Whereabouts } from '../../lessons/records.ts';
import { type Ledger, readLedger } from '../../sources/gptme/ledger.ts';
import { runningSession } from '../../sources/running-session.ts';
import { withCorpus } from '../../store/failure-corpus.ts';
import type { CommonOptions } from '../workspace.ts';

export interface VentOptions extends CommonOptions {
  owner?: Owner;
  /** An id, which need not be stored yet, or a path. By default, the session that the environment names. */
  session?: string;
  agent?: string;
}

export interface Vented {
  /** False for a repeat. */
  recorded: boolean;
  vent: Vent;
}

export interface ImportedVents {
  imported: number;
  /** They were imported before, or forgotten. */
  known: number;
  repeats: number;
  skipped: Ledger['skipped'];
  /** Lines whose vents were imported without the owner that they name. */
  unknown_owners: number[];
}

const MESSAGE_LENGTH = 2000;
const NAME_LENGTH = 200;

function nameIn(text: string | null | undefined): string | null {
  return excerpt(text ?? '', NAME_LENGTH) || null;
}

function ventEntry(
  record: Pick<Entry, 'id' | 'at'>,
  text: string,
  owner: Owner | undefined,
  place: Whereabouts,
): Entry {
  return newEntry({
    ...record,
    source: 'vent',
    severity: 'medium',
    text: shortened(text, MESSAGE_LENGTH),
    owner,
    ...place,
  });
}

/** Only a path has to be read. An id is kept as it is given, since a running session is in no store yet. */
async function whereabouts(options: VentOptions): Promise<Whereabouts> {
  const { session, agent, env = process.env } = options;
  if (session !== undefined && looksLikePath(session))
    return (await import('../journal.ts')).withPlace(options, async (place) => place);
  const cwd = resolve(options.cwd ?? '.');
  const running = runningSession(env, agent);
  const isOwn = session === undefined || session === running?.id;
  return {
    ...inFolder(nearestFolderWith('.git', cwd) ?? cwd),
    session_id: nameIn(session ?? running?.id),
    agent: nameIn(agent ?? (isOwn ? running?.agent : null)),
  };
}

/** Records friction, unless the same session recorded just this within the last ten minutes. */
export async function vent(message: string, options: VentOptions = {}): Promise<Vented> {
  const { owner, env = process.env } = options;
  if (owner !== undefined && !OWNERS.includes(owner))
    throw new UserError(`--owner must be one of ${OWNERS.join(', ')}, not "${owner}"`);
  const [text = ''] = await screened([message]);
  if (text === '') throw new UserError('say what is in the way');
  const place = await whereabouts(options);
  return withCorpus(dataFolder(env), 'write', ({ entries }) => {
    const entry = ventEntry(newRecord(), text, owner, place);
    const recent = entries.vents(new Date(Date.now() - REPEAT_MS).toISOString());
    const earlier = recent.findLast((each) => isRepeat(entry, each));
    if (!earlier) entries.addNew([entry]);
    return { recorded: !earlier, vent: ventOf(earlier ?? entry) };
  });
}

function ledgerAt(path: string, cwd: string): Ledger {
  let ledger: Ledger;
  try {
    ledger = readLedger(resolve(cwd, path));
  } catch (error) {
    throw new UserError(`${path}: ${causeOf(error)}`);
  }
  const [first] = ledger.skipped;
  if (first && ledger.entries.length === 0)
    throw new UserError(`${path}: not a friction ledger: line ${first.line}: ${first.cause}`);
  return ledger;
}

/** Adds what is new in gptme's `friction-ledger.jsonl`. */
export async function importVents(path: string, options: CommonOptions = {}): Promise<ImportedVents> {
  const { entries: lines, skipped } = ledgerAt(path, options.cwd ?? '.');
  const texts = await screened(lines.map(({ message }) => message));

  const unknown_owners: number[] = [];
  const arriving = lines.map(({ line, time, workspace, harness, owner, sessionId, model }, at) => {
    const known = OWNERS.find((each) => each === owner?.trim().toLowerCase());
    if (owner !== null && !known) unknown_owners.push(line);
    const place = {
      ...inFolder(workspace),
      session_id: nameIn(sessionId),
      agent: nameIn(harness),
      model: nameIn(model),
    };
    const text = texts[at] ?? '';
    const id = digest('vent', time, text, workspace, harness, sessionId, known ?? null);
    return ventEntry({ id, at: new Date(time).toISOString() }, text, known, place);
  });
  return withCorpus(dataFolder(options.env ?? process.env), 'write', (tables) => {
    const [stored, forgotten] = [tables.entries.vents(), tables.forgotten()];
    const ids = new Set([...forgotten, ...stored.map(({ id }) => id)]);
    const unseen = arriving.filter(({ id }) => !ids.has(id));
    // A forgotten vent still stands for its repeats, which would otherwise come in its place.
    const standing = [...stored, ...arriving.filter(({ id }) => forgotten.has(id))];
    const imported = tables.entries.addNew(withoutRepeats(unseen, standing)).length;
    return {
      imported,
      known: arriving.length - unseen.length,
      repeats: unseen.length - imported,
      skipped,
      unknown_owners,
    };
  });
}
