import { checkThreshold } from '../analysis/gate.ts';
import { type Health, healthOf } from '../analysis/health.ts';
import { type Completeness, completenessOf, type ReportOptions, withSelection } from './report.ts';
import { surroundingsOf } from './surroundings.ts';

export interface HealthReportOptions extends ReportOptions {
  failUnder?: number;
}

export interface HealthReport extends Health, Completeness {}

export async function healthReport(options: HealthReportOptions = {}): Promise<HealthReport> {
  checkThreshold(options.failUnder);
  return withSelection(options, 'health', async (selection, workspace) => {
    const health = healthOf(selection, surroundingsOf(workspace), workspace.settings.target, options.failUnder);
    return { ...health, ...completenessOf(selection, health.notes) };
  });
}
