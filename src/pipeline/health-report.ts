import { checkThreshold } from '../analysis/gate.ts';
import { type Health, healthOf } from '../analysis/health.ts';
import { DEFAULT_DAYS, type Filters, windowOf } from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import { collectSessions } from './collect.ts';
import { type CommonOptions, withWorkspace } from './workspace.ts';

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

export interface HealthReportOptions extends ReportOptions {
  failUnder?: number;
}

export interface HealthReport extends Health {
  errors: FileProblem[];
  /** Whether every path that was named could be used. */
  complete: boolean;
}

export async function healthReport(options: HealthReportOptions = {}): Promise<HealthReport> {
  const { paths = [], days = DEFAULT_DAYS, until, project, agent, model, failUnder } = options;
  checkThreshold(failUnder);
  const window = windowOf(days, until, Date.now());
  const access = paths.length === 0 && options.store !== false ? 'record' : 'read';
  return withWorkspace(options, access, async (workspace) => {
    const { sessions, errors, complete, notes } = await collectSessions(paths, options.scan !== false, workspace);
    // The project's folder stays, for --project to match; no part of the result shows it.
    const shown =
      options.text === false
        ? sessions.map((session) => ({ ...withoutText(session), project_path: session.project_path }))
        : sessions;
    const { scorer } = workspace.engine;
    const health = healthOf(shown, {
      window,
      filters: { project, agent, model },
      scorer,
      target: workspace.settings.target,
      failUnder,
    });
    return { ...health, notes: [...notes, ...health.notes], errors, complete };
  });
}
