import { defaultLogFolders } from '../../sources/registry.ts';
import { type HealthReport, type HealthReportOptions, healthReport } from './report.ts';

export interface FirstScreen extends HealthReport {
  /** True if the last days had no work, so the window was moved back to end on the newest session. */
  is_moved_back: boolean;
  /** The name of the repository that the command ran in, if it has no sessions and all projects are shown instead. */
  empty_repository: string | null;
  /** Where obs looked. Only given if it found no session. */
  log_folders: { agent: string; folder: string }[];
}

/** The health report of the current project, or else of all projects, for the latest days that have work. */
export async function loadFirstScreen(options: HealthReportOptions): Promise<FirstScreen> {
  const own = await healthReport({ ...options, onlyHere: true });
  const isEmptyRepository = own.repository !== null && own.newest_task === null;
  const again = { ...options, onlyHere: !isEmptyRepository };
  const latest = isEmptyRepository ? await healthReport(again) : own;
  const until = options.until === undefined && latest.total_tasks === 0 ? latest.newest_task : null;
  const report = until === null ? latest : await healthReport({ ...again, until });
  const hasNothing = report.known.agents.length === 0;
  return {
    ...report,
    is_moved_back: until !== null,
    empty_repository: isEmptyRepository && !hasNothing ? own.repository : null,
    log_folders: hasNothing
      ? defaultLogFolders(options.env ?? process.env).map(({ agent, path }) => ({ agent, folder: path }))
      : [],
  };
}
