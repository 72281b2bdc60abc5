import { distinctSessions } from '../../analysis/distinct-tasks.ts';
import { formatCountOutOf } from '../../base/excerpt.ts';
import type { SessionMetrics } from '../../metrics/schema.ts';
import { isPathReference, loadFullSession } from '../../query/lookup.ts';
import { type ReportCompleteness, type ReportOptions, withSelection } from '../../query/report.ts';
import { findInputs } from '../../scan/inputs.ts';
import { requireLastSession } from '../../scan/newest.ts';
import { type Workspace, withBuiltinEmbedder, withWorkspace } from '../../workspace/workspace.ts';

export interface GradeOptions extends ReportOptions {
  /** Session ids or paths. Defaults to the newest stored sessions. */
  paths?: string[];
  /** Only this project's newest session. */
  last?: boolean;
  /** The maximum number of sessions, newest first. Defaults to 10 stored sessions, or all that `paths` names. */
  limit?: number;
  /** A file of long-term goals to grade against. */
  goals?: string;
}

/** The sessions selected for grading. They are loaded lazily, one at a time. */
export interface SessionsToGrade extends ReportCompleteness {
  sessions: { name: string; load(): SessionMetrics | Promise<SessionMetrics> }[];
}

const DEFAULT_SESSION_LIMIT = 10;

async function findNewestSession(paths: string[], workspace: Workspace): Promise<SessionsToGrade['sessions']> {
  const inputs = await findInputs(paths, workspace);
  const { transcript, metrics } = await requireLastSession(
    inputs,
    { anyProject: paths.length > 0 },
    workspace,
    inputs.problems,
  );
  return [{ name: transcript.path, load: () => metrics }];
}

export function withSessionsToGrade<Result>(
  given: GradeOptions,
  use: (chosen: SessionsToGrade, workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const { paths: references = [], last, cwd = '.' } = given;
  const paths = references.filter((each) => isPathReference(each, cwd));
  const ids = references.filter((each) => !paths.includes(each));
  const limit = given.limit ?? (references.length > 0 ? Number.POSITIVE_INFINITY : DEFAULT_SESSION_LIMIT);
  const options = withBuiltinEmbedder({ ...given, paths });
  const finish = (
    { sessions: found, notes, errors, complete }: SessionsToGrade,
    workspace: Workspace,
  ): Promise<Result> => {
    const all = [...ids.map((name) => ({ name, load: () => loadFullSession(name, workspace) })), ...found];
    const limitNotes =
      all.length > limit ? [`These are the newest ${formatCountOutOf(limit, all.length)}; --limit sets how many.`] : [];
    return use({ sessions: all.slice(0, limit), notes: [...notes, ...limitNotes], errors, complete }, workspace);
  };

  if (last || (paths.length === 0 && ids.length > 0))
    return withWorkspace(options, 'read', async (workspace) =>
      finish(
        { sessions: last ? await findNewestSession(paths, workspace) : [], notes: [], errors: [], complete: true },
        workspace,
      ),
    );
  return withSelection(options, 'all history', (selection, workspace) => {
    const sessions = distinctSessions(selection.current.toReversed()).map((each) => ({
      name: each.source,
      load: () => selection.loadStored(each),
    }));
    return finish({ ...selection, sessions }, workspace);
  });
}
