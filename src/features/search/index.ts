import type { TaskInSession } from '../../analysis/distinct-tasks.ts';
import type { ReportScope } from '../../analysis/selection.ts';
import { SuggestedCommands, versionIfShared } from '../../analysis/suggested-commands.ts';
import { formatLocalDate } from '../../analysis/window.ts';
import { UserError } from '../../base/errors.ts';
import { getOrCompute } from '../../base/once.ts';
import { excerpt } from '../../base/one-line.ts';
import { lastPathSegment } from '../../base/path.ts';
import { stripText, type TextFields } from '../../base/strip-text.ts';
import {
  type ReportCompleteness,
  type ReportOptions,
  reportCompleteness,
  withTextEnabled,
} from '../../query/report.ts';
import { type FoundSession, withFoundSessions } from '../../query/search.ts';
import { DEFAULT_SEARCH_LIMIT, type Passage } from '../../search/matches.ts';
import { parseQuery } from '../../search/query.ts';

const MAX_REQUEST_LENGTH = 200;

export interface SearchOptions extends ReportOptions {
  /** The most sessions to give matches from. */
  limit?: number;
}

export interface SearchMatch {
  session_id: string;
  session_key: string;
  project: string | null;
  agent: string;
  source: string;
  task: number;
  /** The local day on which the task began. */
  date: string;
  overall_fitness: number;
  line: number;
  /** `id` means that the query names the session. `text` is then its first request. */
  kind: Passage['kind'] | 'id';
  /** One line around the match. */
  text: string;
  /** The command that shows the task. Null if it cannot be printed. */
  command: string | null;
}

export interface SearchResult extends Pick<ReportScope, 'filters'>, ReportCompleteness {
  query: string;
  /** The matches of one session stand together, and the best sessions come first. */
  matches: SearchMatch[];
  /** True if more than `limit` sessions match. */
  has_more: boolean;
}

const TEXT_FIELDS: TextFields<SearchResult> = { query: '', matches: { text: '', source: lastPathSegment } };

function listMatches(found: FoundSession, commands: SuggestedCommands, all: FoundSession[]): SearchMatch[] {
  const { session, entries, isNamed, matches } = found;
  const { session_id, session_key, project, agent, source } = session;
  const reference = {
    session_id,
    session_key,
    source,
    ...(session.is_only_version ? {} : versionIfShared(session, all)),
  };
  const byNumber = new Map(entries.map((entry) => [entry.number, entry]));
  const receipts = new Map<number | undefined, string | null>();
  const toMatch = ({ task, kind, line, text }: Pick<SearchMatch, 'task' | 'kind' | 'line' | 'text'>): SearchMatch => {
    const entry = byNumber.get(task) as TaskInSession;
    const date = formatLocalDate(entry.time);
    const shown = session.task_metrics.length > 1 && kind !== 'id' ? task : undefined;
    const command = getOrCompute(receipts, shown, () => commands.receipt(reference, shown));
    const { overall_fitness } = entry.task;
    return { session_id, session_key, project, agent, source, task, date, overall_fitness, line, kind, text, command };
  };
  const named = entries.slice(0, isNamed ? 1 : 0).map(({ number, task: { line, user_intent } }) => ({
    ...{ task: number, kind: 'id' as const, line },
    text: excerpt(user_intent, MAX_REQUEST_LENGTH),
  }));
  return [...named, ...matches].map(toMatch);
}

/** Finds the messages, replies and errors that have all the words, and the sessions whose id they are. */
export async function searchSessions(words: string, options: SearchOptions = {}): Promise<SearchResult> {
  const { limit = DEFAULT_SEARCH_LIMIT } = options;
  if (!Number.isInteger(limit) || limit < 1)
    throw new UserError(`--limit must be a whole number from 1 up, not ${limit}`);
  // Only a server has `limits`. Under --no-text it must not let its clients find out which words a session has.
  const result = await withFoundSessions(
    words,
    limit,
    options.limits ? options : withTextEnabled(options),
    ({ found, hasMore, selection, workspace }): SearchResult => {
      const commands = new SuggestedCommands(options, workspace.cwd);
      const notes = parseQuery(words).terms.length === 0 ? ['Search looks for words, and ignores punctuation.'] : [];
      return {
        query: words,
        filters: selection.scope.filters,
        matches: found.flatMap((each) => listMatches(each, commands, found)),
        has_more: hasMore,
        ...reportCompleteness(selection, notes),
      };
    },
  );
  return stripText(result, TEXT_FIELDS, options);
}
