import { DecisionHistory } from '../lessons/decision-history.ts';
import type { Entry } from '../lessons/records.ts';
import { type FailureCorpus, withCorpus } from './failure-corpus.ts';

export function notForgotten(
  forgotten: ReadonlySet<string>,
): (record: Pick<Entry, 'session_key' | 'task_id'> & { id?: string }) => boolean {
  return ({ id, session_key, task_id }) => ![id, session_key, task_id].some((each) => forgotten.has(each ?? ''));
}

/** Decisions can quote entries, so a pattern's decisions are deleted with its last entry. */
export function removeEntries(tables: FailureCorpus, unwanted: Entry[]): void {
  const history = new DecisionHistory(tables.decisions.all());
  const patternsOf = (entries: Entry[]): Set<string> =>
    new Set(entries.flatMap(({ placements }) => placements).map(({ pattern }) => history.resolveId(pattern)));
  tables.entries.remove(unwanted);
  const remaining = patternsOf(tables.entries.all());
  const texts = unwanted.flatMap(({ text, teachings }) => [
    text,
    ...teachings.map((each) => each.instruction?.order ?? ''),
  ]);
  for (const id of patternsOf(unwanted)) {
    const quotes = (title: string): boolean => texts.some((text) => text.toLowerCase().includes(title.toLowerCase()));
    tables.decisions.remove(
      history.decisionsFor(id).filter((each) => !remaining.has(id) || (each.verb === 'name' && quotes(each.title))),
    );
  }
}

/** Removes entries whose own id, session key or task id is in `ids`. */
export function eraseEntries(ids: ReadonlySet<string>, dataFolder: string): void {
  withCorpus(dataFolder, 'write', (tables) =>
    removeEntries(
      tables,
      tables.entries.all().filter((entry) => !notForgotten(ids)(entry)),
    ),
  );
}
