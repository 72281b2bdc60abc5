import { checkThreshold } from '../analysis/gate.ts';
import { type Health, healthOf } from '../analysis/health.ts';
import { DEFAULT_DAYS, windowOf } from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import { type ReportOptions, withSessions } from './report.ts';

export interface HealthReportOptions extends ReportOptions {
  failUnder?: number;
}

export interface HealthReport extends Health {
  errors: FileProblem[];
  /** Whether every path that was named could be used. */
  complete: boolean;
}

export async function healthReport(options: HealthReportOptions = {}): Promise<HealthReport> {
  const { days = DEFAULT_DAYS, until, project, agent, model, failUnder } = options;
  checkThreshold(failUnder);
  const window = windowOf(days, until, Date.now());
  return withSessions(options, async ({ sessions, errors, complete, notes }, { engine, settings }) => {
    const filters = { project, agent, model };
    const health = healthOf(sessions, { window, filters, scorer: engine.scorer, target: settings.target, failUnder });
    return { ...health, notes: [...notes, ...health.notes], errors, complete };
  });
}
