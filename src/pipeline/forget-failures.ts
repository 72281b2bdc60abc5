import { History } from '../failures/history.ts';
import type { Entry } from '../lessons/records.ts';
import { type FailureCorpus, withCorpus } from '../store/failure-corpus.ts';
import { entryWithId } from './failures.ts';

export interface ForgottenEntry {
  /** An entry's or a rating's id. */
  entry_id: string;
  forgotten: boolean;
}

/** What was decided about a pattern can quote its entries, and so goes with the last of them. */
function removeEntries(tables: FailureCorpus, unwanted: Entry[]): void {
  const history = new History(tables.decisions.all());
  const patternsOf = (entries: Entry[]): Set<string> =>
    new Set(entries.flatMap(({ placements }) => placements).map(({ pattern }) => history.current(pattern)));
  tables.entries.remove(unwanted);
  const remaining = patternsOf(tables.entries.all());
  const texts = unwanted.flatMap(({ text, teachings }) => [
    text,
    ...teachings.map((each) => each.instruction?.order ?? ''),
  ]);
  for (const id of patternsOf(unwanted)) {
    const quotes = (title: string): boolean => texts.some((text) => text.toLowerCase().includes(title.toLowerCase()));
    tables.decisions.remove(
      history.about(id).filter((each) => !remaining.has(id) || (each.verb === 'name' && quotes(each.title))),
    );
  }
}

/** Returns how many entries the session had. */
export function forgetInCorpus(sessionKey: string, isOfSession: (vent: Entry) => boolean, dataFolder: string): number {
  return withCorpus(dataFolder, 'write', (tables) => {
    const vents = tables.entries.vents().filter((vent) => vent.session_key === null && isOfSession(vent));
    // With no key, only its own id keeps a vent from being imported again.
    for (const { id } of vents) tables.setEntryForgotten(id, true);
    const entries = [...tables.entries.ofSession(sessionKey), ...vents];
    removeEntries(tables, entries);
    tables.ratings.remove(tables.ratings.ofSession(sessionKey));
    tables.work.remove(tables.work.ofSession(sessionKey));
    // A resumed session may hold copies of these entries, which are now its own.
    tables.clearStamps(entries.length > 0 ? null : sessionKey);
    return entries.length;
  });
}

/** Null where no entry or rating has the id. An entry that was drawn from a session comes back once this is undone. */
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
    if (undo) tables.clearStamps(null);
    removeEntries(tables, tables.entries.withIds([entry_id]));
    tables.ratings.remove(tables.ratings.withIds([entry_id]));
    return { entry_id, forgotten: !undo };
  });
}
