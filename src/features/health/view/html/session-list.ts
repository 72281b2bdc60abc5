import { billOfTasks } from '../../../../analysis/billing.ts';
import type { TaskInSession } from '../../../../analysis/distinct-tasks.ts';
import { createSessionIdLookup, SESSION_SORT_VALUES } from '../../../../analysis/rows.ts';
import type { Selection } from '../../../../analysis/selection.ts';
import { listFilterCombinations } from '../../../../analysis/session-work.ts';
import { spendText } from '../../../../analysis/value-text.ts';
import { formatLocalDate } from '../../../../analysis/window.ts';
import { mostCommon } from '../../../../base/group.ts';
import { getOrCompute } from '../../../../base/once.ts';
import type { SessionSummary } from '../../../../metrics/schema.ts';
import { endTimeOf } from '../../../../metrics/summary.ts';
import type { FoundSessions } from '../../../../query/search.ts';
import { fitnessTone, formatLocalDateTime, shortId } from '../../../../render/figures.ts';
import { MAX_MATCHES_PER_SESSION } from '../../../../render/matches.ts';
import type { SearchPart, SessionListItem } from '../../../../render/page-data.ts';
import { buildTitle } from '../../../../render/titles.ts';

/** Builds the list's row for these tasks, which must be of one session. */
export type SessionItemBuilder = (entries: TaskInSession[]) => SessionListItem;

/** Most filters keep all of a session's tasks, so each row is built once for all the views that have it. */
export function createSessionItemBuilder({ sessions, prices }: Selection, target: number): SessionItemBuilder {
  const idOf = createSessionIdLookup(sessions);
  const build: SessionItemBuilder = (entries) => {
    const [{ session, time }, tasks] = [entries[0] as TaskInSession, entries.map(({ task }) => task)];
    const [work, { session_id, project, agent }] = [{ session, tasks, time }, session];
    const fitness = SESSION_SORT_VALUES.session_average_fitness(work) as number;
    const { spend } = billOfTasks(entries, prices);
    return {
      id: idOf(session),
      sessionId: session_id,
      name: shortId(session_id),
      started: formatLocalDateTime(new Date(time).toISOString()),
      time,
      ended: endTimeOf(session),
      title: buildTitle(tasks),
      work: entries.map((entry) => [entry.number, formatLocalDate(entry.time)]),
      project,
      agent,
      model: mostCommon(tasks.map((task) => task.model)),
      tasks: tasks.length,
      fitness,
      tone: fitnessTone(fitness, target),
      pushback: SESSION_SORT_VALUES.pushback_count(work),
      tokens: SESSION_SORT_VALUES.tokens_used(work),
      seconds: SESSION_SORT_VALUES.wall_time(work),
      spend: spend.usd,
      spendText: spendText(spend),
    };
  };
  const built = new Map<SessionSummary | undefined, Map<string, SessionListItem>>();
  return (entries) =>
    getOrCompute(
      getOrCompute(built, entries[0]?.session, () => new Map()),
      entries.map(({ number }) => number).join(),
      () => build(entries),
    );
}

/** `hasDates` is true if the server was limited to a window. */
export function buildSearchPart(
  { found, hasMore, selection, workspace }: FoundSessions,
  hasDates: boolean,
): SearchPart {
  const itemOf = createSessionItemBuilder(selection, workspace.settings.target);
  return {
    facts: [hasDates ? 'All the days that this server covers' : 'All history'],
    combinations: listFilterCombinations(found.flatMap(({ entries }) => entries)),
    sessions: found.map(({ entries, matches }) => ({
      ...itemOf(entries),
      matches: matches.slice(0, MAX_MATCHES_PER_SESSION),
    })),
    hasMore,
  };
}
