import { DecisionHistory } from '../lessons/decision-history.ts';
import type { FailureEntry } from '../lessons/records.ts';
import { type FailureCorpus, withFailureTables } from './failure-corpus.ts';

export function notForgottenFilter(
  forgotten: ReadonlySet<string>,
): (record: Pick<FailureEntry, 'session_key' | 'task_id'> & { id?: string }) => boolean {
  return ({ id, session_key, task_id }) => ![id, session_key, task_id].some((each) => forgotten.has(each ?? ''));
}

/** Removes failure entries. Decisions can quote entries, so a pattern's decisions go with its last entry. */
export function removeEntriesAndDecisions(tables: FailureCorpus, unwanted: FailureEntry[]): void {
  const history = new DecisionHistory(tables.decisions.all());
  const patternsOf = (entries: FailureEntry[]): Set<string> =>
    new Set(entries.flatMap(({ placements }) => placements).map(({ pattern }) => history.resolveId(pattern)));
  tables.entries.remove(unwanted);
  const decided = [...patternsOf(unwanted)].filter((id) => history.decisionsFor(id).length > 0);
  if (decided.length === 0) return;
  const remaining = new Set(Array.from(tables.entries.rowsByPattern().keys(), (id) => history.resolveId(id)));
  const texts = unwanted.flatMap(({ text, teachings }) => [
    text,
    ...teachings.map((each) => each.instruction?.order ?? ''),
  ]);
  for (const id of decided) {
    const quotes = (title: string): boolean => texts.some((text) => text.toLowerCase().includes(title.toLowerCase()));
    tables.decisions.remove(
      history.decisionsFor(id).filter((each) => !remaining.has(id) || (each.verb === 'name' && quotes(each.title))),
    );
  }
}

/** Removes entries whose own id, session key or task id is in `ids`. */
export function eraseFailureEntries(ids: ReadonlySet<string>, dataFolder: string): void {
  withFailureTables(dataFolder, 'write', (tables) => removeEntriesAndDecisions(tables, tables.entries.withHashes(ids)));
}
