import type { TaskInSession } from '../analysis/distinct-tasks.ts';
import { buildWindow, createModelMatcher, DEFAULT_WINDOW_DAYS, sessionMatchesFilters } from '../analysis/window.ts';
import { UserError } from '../base/errors.ts';
import { withCommas } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { matchesIdOrPrefix } from '../base/id-prefix.ts';
import { getOrCompute } from '../base/once.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { ID_MATCH_RANK, matchPassages, type Passage, type PassageMatch } from '../search/matches.ts';
import { MAX_QUERY_LENGTH, parseQuery, type SearchQuery } from '../search/query.ts';
import type { Database } from '../store/database.ts';
import type { IndexedSession } from '../store/index/indexed-session.ts';
import { type PassageHits, readPassages, readPassagesById } from '../store/index/passages.ts';
import type { SessionFilter } from '../store/index/select.ts';
import type { SessionIndex } from '../store/index/session-index.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { listKnownModels } from './collect.ts';
import { type ReportOptions, type ReportSelection, withSelection } from './report.ts';

export interface FoundSession {
  session: SessionSummary;
  /** Its tasks that fit the window and filters. */
  entries: TaskInSession[];
  /** True if the query is its id, or the start of that. */
  isNamed: boolean;
  /** Best first. */
  matches: PassageMatch[];
}

export interface FoundSessions {
  found: FoundSession[];
  hasMore: boolean;
  selection: ReportSelection;
  workspace: Workspace;
}

/** Leaves out the sessions in which no task can fit, so that the best few of the others can be loaded alone. */
function toSessionFilter({ days, until, project, agent, model }: ReportOptions, workspace: Workspace): SessionFilter {
  const { projects } = workspace;
  const { start, end } = buildWindow(days ?? DEFAULT_WINDOW_DAYS, until, Date.now());
  const filters = projects.resolveFilters({ project, agent });
  const fitsModel = createModelMatcher([model], () => listKnownModels(workspace));
  return {
    origin: (each) =>
      sessionMatchesFilters(projects.withName(each), filters) && (!model || each.models.some(fitsModel)),
    ...(days !== undefined && { after: start - 1 }),
    ...(until !== undefined && { before: end }),
  };
}

function matchSessions(
  text: string,
  query: SearchQuery,
  selection: ReportSelection,
  hitsByIndex: Map<SessionIndex, PassageHits>,
): FoundSession[] {
  const found = [...groupBy(selection.current, ({ session }) => session as IndexedSession)].flatMap(
    ([session, entries]) => {
      const { index } = session.view.rows;
      const hits = getOrCompute(hitsByIndex, index, () => index.search(query, text, {}).hits);
      // Sessions that are not stored are all loaded, whether they match or not. A stored one that has no rank was
      // indexed again after it was picked.
      const isRanked = hits.ranks.has(session.id);
      if (!isRanked && index.cache.path === ':memory:') return [];
      const read = (database: Database, id: number): Passage[] =>
        isRanked ? readPassagesById(database, hits.idsIn(id)) : readPassages(database, id);
      const tasks = new Set(entries.map(({ number }) => number));
      const passages = session.hasText ? session.query(read).filter(({ task }) => tasks.has(task)) : [];
      const matches = matchPassages(passages, query);
      const isNamed = [session.session_id, session.session_key].some((id) => matchesIdOrPrefix(id, text));
      const rank = isNamed ? ID_MATCH_RANK : matches[0]?.rank;
      return rank === undefined ? [] : { session, entries, isNamed, matches, rank };
    },
  );
  return found.sort((a, b) => a.rank - b.rank || b.session.end_time - a.session.end_time);
}

/** Calls `use` with the best `limit` sessions that match the words, by their text or their id. */
export async function withFoundSessions<Result>(
  words: string,
  limit: number,
  options: ReportOptions,
  use: (sessions: FoundSessions) => Result,
): Promise<Result> {
  const text = words.trim();
  if (text === '') throw new UserError('give the words to search for');
  if (text.length > MAX_QUERY_LENGTH)
    throw new UserError(`the words to search for can have at most ${withCommas(MAX_QUERY_LENGTH)} characters`);
  const query = parseQuery(text);
  // Some of the loaded sessions turn out to be copies, or to match only in tasks that the filters leave out.
  for (let count = Math.ceil(1.1 * limit) + 10; ; count *= 4) {
    let isComplete = true;
    const hitsByIndex = new Map<SessionIndex, PassageHits>();
    const pick = (workspace: Workspace): SessionFilter => {
      const { index } = workspace.store.stored;
      const { ids, hits } = index.search(query, text, toSessionFilter(options, workspace));
      hitsByIndex.set(index, hits);
      isComplete = ids.length <= count;
      return { files: ids.slice(0, count).flatMap((id) => index.fileOf(id) ?? []) };
    };
    const done = await withSelection({ ...options, pick }, 'all history', async (selection, workspace) => {
      const found = workspace.store.cache.whileReading(() => matchSessions(text, query, selection, hitsByIndex));
      if (!isComplete && found.length <= limit) return null;
      return { result: use({ found: found.slice(0, limit), hasMore: found.length > limit, selection, workspace }) };
    });
    if (done) return done.result;
  }
}
