import type { SessionSummary } from '../metrics/schema.ts';
import { isComparable } from '../metrics/scorer.ts';
import { scoreNewestSessions } from '../scan/newest.ts';
import { discover } from '../sources/discover.ts';
import type { Workspace } from '../workspace/workspace.ts';

const MAX_RECENT_SESSIONS = 10;

export interface RecentSession extends Pick<SessionSummary, 'session_id' | 'ended_at'> {
  fitness: number | null;
}

function loadRecentStoredSessions(project: string | null, { store, engine, projects }: Workspace): SessionSummary[] {
  return store.sessions({
    origin: (each) => projects.nameOf(each) === project && !each.isSubAgent && isComparable(each.scorer, engine.scorer),
    hasTasks: true,
    newest: MAX_RECENT_SESSIONS + 1,
  });
}

/** The project's other recent sessions, oldest first, from both the store and the given log paths. */
export async function findOtherRecentSessions(
  { project, session_key }: SessionSummary,
  logPaths: string[],
  anyProject: boolean,
  workspace: Workspace,
): Promise<RecentSession[]> {
  const found = await scoreNewestSessions(
    discover(logPaths).transcripts,
    MAX_RECENT_SESSIONS + 1,
    anyProject,
    workspace,
    [],
  );
  const all = [
    ...loadRecentStoredSessions(project, workspace).map((session) => workspace.projects.withName(session)),
    ...found.map(({ metrics }) => workspace.view(metrics)),
  ];
  return [...new Map(all.map((session) => [session.session_key, session])).values()]
    .filter((each) => each.project === project && each.session_key !== session_key)
    .filter((each) => !workspace.store.isForgotten(each))
    .sort((a, b) => Date.parse(a.ended_at) - Date.parse(b.ended_at))
    .slice(-MAX_RECENT_SESSIONS)
    .map(({ session_id, ended_at, session_average_fitness: fitness }) => ({ session_id, ended_at, fitness }));
}
