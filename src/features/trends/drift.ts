import { type Alert, buildAlerts } from '../../analysis/alerts.ts';
import { computeDriftTrends, DEFAULT_GROUPINGS } from '../../analysis/drift.ts';
import { type DriftWithPoints, withChartPoints } from '../../analysis/drift-points.ts';
import { buildReportCaveats, STEP_TOKENS_ONLY_NOTE } from '../../analysis/notes.ts';
import type { ReportScope } from '../../analysis/selection.ts';
import { GROUP_NAME_GETTERS, type Grouping } from '../../analysis/session-work.ts';
import { buildVerdict, type Verdict } from '../../analysis/verdict.ts';
import { countBothWindows } from '../../analysis/window-counts.ts';
import { UserError } from '../../base/errors.ts';
import { createDriftContext } from '../../query/drift-context.ts';
import { type ReportCompleteness, type ReportOptions, reportCompleteness, withSelection } from '../../query/report.ts';
import { saveDriftAlertEntries } from '../failures/index.ts';

export interface DriftOptions extends ReportOptions {
  /** By default project, agent and model, as in the health report. */
  by?: Grouping;
}

export interface DriftReport extends ReportScope, ReportCompleteness {
  /** The same answer as the health report's. */
  verdict: Verdict;
  by: Grouping | null;
  alerts: Alert[];
  /** Fitness, conformance, pushback rate and tokens, across all tasks. */
  overall: DriftWithPoints[];
  /** The same four measures for each group. */
  drift: DriftWithPoints[];
}

/** Finds gradual and sudden changes, overall and per group, and lists what else changed at the time. */
export async function detectDrift(options: DriftOptions = {}): Promise<DriftReport> {
  const { by = null } = options;
  if (by !== null && !Object.hasOwn(GROUP_NAME_GETTERS, by))
    throw new UserError(`--by must be one of ${Object.keys(GROUP_NAME_GETTERS).join(', ')}, not "${by}"`);
  return withSelection(options, 'recent', async (selection, workspace) => {
    const { scope, history, window } = selection;
    const trends = computeDriftTrends(
      history,
      window,
      by ? [by] : DEFAULT_GROUPINGS,
      createDriftContext(selection, workspace),
    );
    const [overall, drift] = [trends.overall.map(withChartPoints), trends.groups.map(withChartPoints)];
    const all = [...overall, ...drift];
    saveDriftAlertEntries(all, selection, workspace);
    const notes = [
      ...buildReportCaveats(
        selection,
        all.map((each) => each.reaches_back_to),
      ),
      ...(all.some((each) => each.steps_only) ? [STEP_TOKENS_ONLY_NOTE] : []),
    ];
    return {
      verdict: buildVerdict(trends, selection, countBothWindows(selection)),
      ...scope,
      by,
      alerts: buildAlerts(all),
      overall,
      drift,
      ...reportCompleteness(selection, notes),
    };
  });
}
