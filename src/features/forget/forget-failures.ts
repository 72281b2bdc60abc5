import type { Entry } from '../../lessons/records.ts';
import { removeEntries } from '../../store/erase-entries.ts';
import { withCorpus } from '../../store/failure-corpus.ts';
import { entryWithId } from '../failures/index.ts';

export interface ForgottenEntry {
  /** The id of an entry or a rating. */
  entry_id: string;
  forgotten: boolean;
}

/** Returns how many entries the session had. */
export function forgetInCorpus(sessionKey: string, isOfSession: (vent: Entry) => boolean, dataFolder: string): number {
  return withCorpus(dataFolder, 'write', (tables) => {
    const vents = tables.entries.vents().filter((vent) => vent.session_key === null && isOfSession(vent));
    // These vents have no session key, so only their own ids can stop them from being imported again.
    for (const { id } of vents) tables.setEntryForgotten(id, true);
    const entries = [...tables.entries.ofSession(sessionKey), ...vents];
    removeEntries(tables, entries);
    tables.ratings.remove(tables.ratings.ofSession(sessionKey));
    tables.work.remove(tables.work.ofSession(sessionKey));
    tables.clearFingerprints(sessionKey);
    return entries.length;
  });
}

/** Returns null if no entry or rating has the id. After an undo, the next scan restores an entry from a session. */
export function forgetEntry(reference: string, undo: boolean, dataFolder: string): ForgottenEntry | null {
  return withCorpus(dataFolder, 'write', (tables) => {
    const ids = undo
      ? tables.forgottenEntries()
      : [...tables.entries.all(), ...tables.ratings.all()].map(({ id }) => id);
    const entry_id = entryWithId(
      reference,
      [...new Set(ids)].map((id) => ({ id })),
    )?.id;
    if (entry_id === undefined) return null;
    tables.setEntryForgotten(entry_id, !undo);
    if (undo) tables.clearFingerprints(null);
    removeEntries(tables, tables.entries.withIds([entry_id]));
    tables.ratings.remove(tables.ratings.withIds([entry_id]));
    return { entry_id, forgotten: !undo };
  });
}
