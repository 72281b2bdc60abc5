import { matchesIdOrPrefix } from '../base/id-prefix.ts';
import { once } from '../base/once.ts';
import type { ShownEntry } from '../render/conversation.ts';
import { MAX_MATCHES_PER_SESSION } from '../render/matches.ts';
import type { InitialData, ReportPart, SearchPart, SessionDetails, SessionListItem } from '../render/page-data.ts';
import { sessionPartName, viewPartName } from '../render/part-names.ts';
import { DEFAULT_SEARCH_LIMIT, ID_MATCH_RANK, matchPassages, type Passage, promptKindOf } from '../search/matches.ts';
import { parseQuery } from '../search/query.ts';
import type { DataSource } from './data-source.ts';

async function readPack(at: number): Promise<unknown[]> {
  if (document.readyState === 'loading') await new Promise((resolve) => addEventListener('DOMContentLoaded', resolve));
  const text = document.getElementById(`pack-${at}`)?.textContent;
  if (!text) throw new Error('this file is truncated.');
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let position = 0; position < binary.length; position++) bytes[position] = binary.charCodeAt(position);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

/** The same texts that the index holds. */
function passagesOf(entry: ShownEntry, task: number): Passage[] {
  const { line } = entry;
  if (entry.kind === 'folded') return entry.entries.flatMap((each) => passagesOf(each, task));
  if (entry.kind === 'step') return entry.error ? [{ task, line, kind: 'error', text: entry.error }] : [];
  if (entry.kind === 'reply') return [{ task, line, kind: 'reply', text: entry.text }];
  return entry.kind === 'message' && !entry.inTask
    ? [{ task, line, kind: promptKindOf(entry.origin), text: entry.text }]
    : [];
}

async function readAllPassages(packs: string[][]): Promise<Map<string, Passage[]>> {
  const passages = new Map<string, Passage[]>();
  for (const [at, names] of packs.entries()) {
    // A pack holds either views or sessions.
    if (!names[0]?.startsWith('session')) continue;
    for (const { id, tasks } of (await readPack(at)) as SessionDetails[])
      passages.set(
        id,
        tasks.flatMap(({ entries, number }) => entries.flatMap((entry) => passagesOf(entry, number))),
      );
  }
  return passages;
}

function isNamed({ id, sessionId }: SessionListItem, reference: string): boolean {
  return matchesIdOrPrefix(id, reference) || matchesIdOrPrefix(sessionId, reference);
}

function searchRows(
  words: string,
  rows: SessionListItem[],
  passages: Map<string, Passage[]>,
): Pick<SearchPart, 'sessions' | 'hasMore'> {
  const query = parseQuery(words);
  const found = rows.flatMap((row) => {
    const own = (passages.get(row.id) ?? []).filter(({ task }) => row.work.some(([number]) => number === task));
    const matches = matchPassages(own, query).slice(0, MAX_MATCHES_PER_SESSION);
    const rank = isNamed(row, words) ? ID_MATCH_RANK : matches[0]?.rank;
    return rank === undefined ? [] : { ...row, matches, rank };
  });
  found.sort((a, b) => a.rank - b.rank || b.ended - a.ended);
  return { sessions: found.slice(0, DEFAULT_SEARCH_LIMIT), hasMore: found.length > DEFAULT_SEARCH_LIMIT };
}

export function createSavedSource({ report: whole, packs, sameViews }: NonNullable<InitialData['saved']>): DataSource {
  const readPart = async <Part>(name: string): Promise<Part | undefined> => {
    const at = packs.findIndex((names) => names.includes(name));
    return at < 0 ? undefined : ((await readPack(at))[packs[at]?.indexOf(name) ?? 0] as Part);
  };
  const allPassages = once(() => readAllPassages(packs));
  const report: DataSource['report'] = async (filters) => {
    const name = sameViews[viewPartName(filters)] ?? viewPartName(filters);
    return name === viewPartName({}) ? whole : { ...whole, view: null, ...(await readPart<ReportPart>(name)) };
  };
  return {
    report,
    async search(words, filters) {
      const { view, facts, combinations } = await report(filters);
      return { facts, combinations, ...searchRows(words, view?.sessions ?? [], await allPassages()) };
    },
    async session(reference) {
      const rows = whole.view?.sessions ?? [];
      const exact = rows.filter(({ id, sessionId }) => id === reference || sessionId === reference);
      const [row, other] = exact.length > 0 ? exact : rows.filter((each) => isNamed(each, reference));
      if (other) throw new Error('several sessions have this id. Search for it to see them.');
      const details = row && (await readPart<SessionDetails>(sessionPartName(row.id)));
      if (!details) throw new Error('no session in this report has this id.');
      return details;
    },
  };
}
