import type { TaskInSession } from '../../analysis/distinct-tasks.ts';
import { createFeedbackFilter, type FeedbackFilterFields } from '../../analysis/selection.ts';
import type { FailureEntry } from '../../lessons/records.ts';
import type { ReportOptions, ReportSelection } from '../../query/report.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { linkVentsToTasks, type VentWithTask } from './compute/friction.ts';

function describeOrigin({ session, task }: TaskInSession, entry: FailureEntry): FeedbackFilterFields {
  const { project, project_path, project_remote, agent } = session;
  return { project, project_path, project_remote, agent, model: task.model ?? entry.model };
}

/** Selects a report's vents. With paths, keeps only vents from the sessions under them or from their projects. */
export function selectVents(
  vents: FailureEntry[],
  selection: ReportSelection,
  options: ReportOptions,
  workspace: Workspace,
): VentWithTask[] {
  const { window, sessions } = selection;
  const start = options.days === undefined ? Number.NEGATIVE_INFINITY : window.start;
  const end = options.until === undefined ? Number.POSITIVE_INFINITY : window.end;
  const renamed = workspace.projects.withCurrentNames(
    vents.filter(({ at }) => Date.parse(at) >= start && Date.parse(at) < end),
  );
  const projects = new Set(sessions.map(({ project }) => project));
  const fits = createFeedbackFilter(selection);
  return linkVentsToTasks(renamed, selection.everything).filter(
    ({ entry, during }) =>
      (!options.paths?.length || during !== null || projects.has(entry.project)) &&
      fits(during ? describeOrigin(during, entry) : entry),
  );
}
