import type { FailureEntry } from '../../lessons/records.ts';
import { removeEntriesAndDecisions } from '../../store/erase-entries.ts';
import { withFailureTables } from '../../store/failure-corpus.ts';
import { findByIdPrefix } from '../failures/index.ts';

export interface ForgetEntryResult {
  /** The id of an entry or a rating. */
  entry_id: string;
  forgotten: boolean;
}

/** Removes a session's entries, ratings and tasks from the failure corpus. Returns how many entries it had. */
export function forgetSessionInCorpus(
  sessionKey: string,
  isOfSession: (vent: FailureEntry) => boolean,
  dataFolder: string,
): number {
  return withFailureTables(dataFolder, 'write', (tables) => {
    const vents = tables.entries.ofSource('vent').filter((vent) => vent.session_key === null && isOfSession(vent));
    // These vents have no session key, so only their own ids can stop them from being imported again.
    for (const { id } of vents) tables.setEntryForgotten(id, true);
    const entries = [...tables.entries.ofSession(sessionKey), ...vents];
    removeEntriesAndDecisions(tables, entries);
    tables.ratings.remove(tables.ratings.ofSession(sessionKey));
    tables.work.remove(tables.work.ofSession(sessionKey));
    tables.clearFingerprints(sessionKey);
    return entries.length;
  });
}

/** Forgets an entry or rating; null if none has the id. After an undo, the next scan restores a session's entry. */
export function forgetEntry(reference: string, undo: boolean, dataFolder: string): ForgetEntryResult | null {
  return withFailureTables(dataFolder, 'write', (tables) => {
    const ids = undo ? tables.forgottenEntryIds() : [...tables.entries.ids(), ...tables.ratings.ids()];
    const entry_id = findByIdPrefix(
      reference,
      [...new Set(ids)].map((id) => ({ id })),
    )?.id;
    if (entry_id === undefined) return null;
    tables.setEntryForgotten(entry_id, !undo);
    if (undo) tables.clearFingerprints(null);
    removeEntriesAndDecisions(tables, tables.entries.withIds([entry_id]));
    tables.ratings.remove(tables.ratings.withIds([entry_id]));
    return { entry_id, forgotten: !undo };
  });
}
