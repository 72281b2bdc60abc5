import { groupBy } from '../../base/group.ts';
import type { FailureEntry } from '../../lessons/records.ts';
import type { FailureCorpus } from '../../store/failure-corpus.ts';
import type { EntryEvidence } from './compute/capture.ts';

/** Returns a function that lists the ids of those `entries` that point to a line of some evidence. */
export function createLookupByLine(entries: FailureEntry[]): (evidence: EntryEvidence) => string[] {
  const byLine = groupBy(entries, ({ topic, line }) => `${topic?.key} ${line}`);
  return ({ topic, lines }) =>
    lines.flatMap((line) => {
      const key = `${topic} ${line}`;
      const found = byLine.get(key) ?? [];
      // In a file with all its records on one line, entries are matched in order.
      return found.shift()?.id ?? [];
    });
}

/**
 * Maps each entry found in a session to the id that the corpus has for it. The ids differ if the entry was stored or
 * forgotten when the session was split differently, so that its evidence began at another message. `ofSession` lists
 * the session's stored entries.
 */
export function findKnownIds(
  tables: FailureCorpus,
  found: EntryEvidence[],
  ofSession: FailureEntry[],
  forgotten: ReadonlySet<string>,
): Map<string, string> {
  const ids = new Map(found.map(({ id }) => [id, id]));
  const taken = new Set(ids.keys());
  const stored = new Set(tables.entries.withIds([...taken]).map(({ id }) => id));
  const findByLine = createLookupByLine(ofSession.filter(({ id }) => !taken.has(id)));
  for (const evidence of found.filter(({ id }) => !stored.has(id))) {
    const { id, aliases, possibleIds } = evidence;
    if (forgotten.has(id)) continue;
    const others = [...aliases, ...possibleIds];
    const candidates = [...tables.aliases.ownersOf([id, ...others]), ...others, ...findByLine(evidence)].filter(
      (each) => !taken.has(each),
    );
    const known = candidates.find((each) => forgotten.has(each)) ?? tables.entries.withIds(candidates)[0]?.id;
    if (known === undefined) continue;
    ids.set(id, known);
    taken.add(known);
  }
  return ids;
}

/** The aliases to store for each entry that is not forgotten. An id that another entry has is no alias. */
export function listAliases(
  found: EntryEvidence[],
  knownIds: Map<string, string>,
  forgotten: ReadonlySet<string>,
): Map<string, string[]> {
  const taken = new Set(knownIds.values());
  return new Map(
    found.flatMap(({ id, aliases }): [string, string[]][] => {
      const known = knownIds.get(id) ?? id;
      return forgotten.has(known) ? [] : [[known, [id, ...aliases].filter((each) => !taken.has(each))]];
    }),
  );
}
