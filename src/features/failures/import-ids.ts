import { groupBy } from '../../base/group.ts';
import type { FailureEntry, Rating, TaskActivity } from '../../lessons/records.ts';
import type { FailureCorpus } from '../../store/failure-corpus.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { captureSession, type EntryEvidence, type SessionCapture } from './compute/capture.ts';
import type { CorpusExport } from './compute/export-format.ts';
import { moveToCurrentTasks } from './compute/moved-tasks.ts';
import { createLookupByLine, findKnownIds } from './known-ids.ts';

/** A session of the export that is stored here too. */
export interface SharedSession extends Pick<SessionCapture, 'session_key' | 'evidence' | 'work'> {
  end: number;
}

export function loadSharedSessions({ entries, work }: CorpusExport, workspace: Workspace): SharedSession[] {
  const { store } = workspace;
  const keys = new Set([...entries, ...work].map(({ session_key }) => session_key));
  const stored = store
    .sessions({ hashes: [...keys].filter((key) => key !== null) })
    .filter(({ session_key }) => keys.has(session_key));
  return [...groupBy(stored, ({ session_key }) => session_key)].map(([session_key, versions]) => {
    const capture = captureSession(
      versions.map((each) => workspace.view(each.loadStored())),
      [],
    );
    const end = Math.max(...versions.map(({ end_time }) => end_time));
    return { session_key, evidence: capture.evidence, work: capture.work, end };
  });
}

/** The local id of each entry that has another: by the record of id changes, or else by where it is in its session. */
function findLocalIds(
  tables: FailureCorpus,
  entries: FailureEntry[],
  shared: SharedSession[],
  forgotten: Set<string>,
): Map<string, string> {
  const stored = new Set(tables.entries.ids());
  const isKnown = (id: string): boolean => stored.has(id) || forgotten.has(id);
  const localIds = new Map<string, string>();
  const unknown = entries.filter(({ id }) => !isKnown(id));
  for (const { id } of unknown) {
    const local = tables.aliases.follow(id).find(isKnown);
    if (local !== undefined) localIds.set(id, local);
  }
  const bySession = groupBy(
    unknown.filter(({ id }) => !localIds.has(id)),
    ({ session_key }) => session_key,
  );
  for (const { session_key, evidence } of shared) {
    const own = bySession.get(session_key);
    if (!own) continue;
    const knownIds = findKnownIds(tables, evidence, tables.entries.ofSession(session_key), forgotten);
    const unmatched = new Set(own.map(({ id }) => id));
    const match = (idsOf: (each: EntryEvidence) => string[]): void => {
      for (const each of evidence)
        for (const id of idsOf(each)) if (unmatched.delete(id)) localIds.set(id, knownIds.get(each.id) ?? each.id);
    };
    match(({ id }) => [id]);
    match(createLookupByLine(own.filter(({ id }) => unmatched.has(id))));
    match(({ aliases, possibleIds }) => [...aliases, ...possibleIds]);
  }
  return localIds;
}

/**
 * Gives an export's entries and tasks the ids that they have here. Version 0.1.0, or a machine that splits a session
 * differently, has other ids for the same work.
 */
export function withLocalIds(tables: FailureCorpus, incoming: CorpusExport, shared: SharedSession[]): CorpusExport {
  const forgotten = tables.forgottenHashes();
  const localIds = findLocalIds(tables, incoming.entries, shared, forgotten);
  const sessions = new Map(shared.map((session) => [session.session_key, session]));
  // The other machine may have a longer version of the session, so tasks after its end here are kept.
  const isStoredHere = ({ session_key, at }: TaskActivity): boolean =>
    Date.parse(at) <= (sessions.get(session_key)?.end ?? Number.NEGATIVE_INFINITY);
  const theirWork = groupBy(incoming.work, ({ session_key }) => session_key);
  const withLocalTasks = <Row extends FailureEntry | Rating>(records: Row[]): Row[] =>
    [...groupBy(records, ({ session_key }) => session_key ?? '')].flatMap(([key, own]) => {
      const [session, before = []] = [sessions.get(key), theirWork.get(key)];
      const after = session ? [...session.work, ...before.filter((task) => !isStoredHere(task))] : [];
      // A forgotten task's id is what keeps its records out.
      const movable = own.filter(({ task_id }) => !forgotten.has(task_id ?? ''));
      const moved = new Map(moveToCurrentTasks(movable, before, after).map((record) => [record.id, record]));
      return own.map((record) => moved.get(record.id) ?? record);
    });
  return {
    ...incoming,
    entries: withLocalTasks(incoming.entries).map((entry) => ({ ...entry, id: localIds.get(entry.id) ?? entry.id })),
    ratings: withLocalTasks(incoming.ratings),
    work: [...shared.flatMap(({ work }) => work), ...incoming.work.filter((task) => !isStoredHere(task))],
  };
}
