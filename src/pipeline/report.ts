import { distinctTasks, type TaskInSession } from '../analysis/distinct-tasks.ts';
import { DEFAULT_DAYS, type Filters, filtered, isInWindow, windowOf } from '../analysis/window.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import { type Collection, collectSessions } from './collect.ts';
import { type CommonOptions, type Workspace, withWorkspace } from './workspace.ts';

/** What every report over many sessions takes. */
export interface ReportOptions extends CommonOptions, Filters {
  /** Transcripts, metrics files or folders. With none, the report covers the store. */
  paths?: string[];
  days?: number;
  /** The window's last local day, as YYYY-MM-DD; today by default. */
  until?: string;
  /** False skips looking for new sessions in the default log folders. */
  scan?: boolean;
  /** False leaves the record alone. */
  store?: boolean;
  /** False strips transcript text from the result. */
  text?: boolean;
}

export function withSessions<Result>(
  options: ReportOptions,
  use: (collection: Collection, workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const { paths = [] } = options;
  const access = paths.length === 0 && options.store !== false ? 'record' : 'read';
  return withWorkspace(options, access, async (workspace) => {
    const collection = await collectSessions(paths, options.scan !== false, workspace);
    if (options.text !== false) return use(collection, workspace);
    // The project's folder stays, for --project to match; no part of a result shows it.
    const sessions = collection.sessions.map((each) => ({ ...withoutText(each), project_path: each.project_path }));
    return use({ ...collection, sessions }, workspace);
  });
}

export interface Tasks extends Collection {
  /** Each task once, oldest first. */
  entries: TaskInSession[];
}

/** For what learns from history and does not report on a period: with no `days`, the window has no start. */
export function withTasksSoFar<Result>(
  options: ReportOptions,
  use: (tasks: Tasks, workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const window = windowOf(options.days ?? DEFAULT_DAYS, options.until, Date.now());
  if (options.days === undefined) window.start = Number.NEGATIVE_INFINITY;
  return withSessions(options, (collection, workspace) => {
    const entries = filtered(distinctTasks(collection.sessions), options).filter(({ time }) =>
      isInWindow(time, window),
    );
    return use({ ...collection, entries }, workspace);
  });
}
