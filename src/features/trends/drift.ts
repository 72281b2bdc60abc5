import { type Alert, alertsOf } from '../../analysis/alerts.ts';
import { DEFAULT_GROUPINGS, driftOf } from '../../analysis/drift.ts';
import { type DriftWithPoints, withChartPoints } from '../../analysis/drift-points.ts';
import { caveatsOf, STEPS_ONLY_NOTE } from '../../analysis/notes.ts';
import type { Scope } from '../../analysis/selection.ts';
import { GROUPINGS, type Grouping } from '../../analysis/session-work.ts';
import { UserError } from '../../base/errors.ts';
import { driftContextFor } from '../../query/drift-context.ts';
import { type Completeness, completenessOf, type ReportOptions, withSelection } from '../../query/report.ts';
import { saveAlerts } from '../failures/index.ts';

export interface DriftOptions extends ReportOptions {
  /** By default project, agent and model, as in the health report. */
  by?: Grouping;
}

export interface DriftReport extends Scope, Completeness {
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
  if (by !== null && !Object.hasOwn(GROUPINGS, by))
    throw new UserError(`--by must be one of ${Object.keys(GROUPINGS).join(', ')}, not "${by}"`);
  return withSelection(options, 'recent', async (selection, workspace) => {
    const { scope, history, window } = selection;
    const trends = driftOf(history, window, by ? [by] : DEFAULT_GROUPINGS, driftContextFor(selection, workspace));
    const [overall, drift] = [trends.overall.map(withChartPoints), trends.groups.map(withChartPoints)];
    const all = [...overall, ...drift];
    saveAlerts(all, selection, workspace);
    const notes = [
      ...caveatsOf(
        selection,
        all.map((each) => each.reaches_back_to),
      ),
      ...(all.some((each) => each.steps_only) ? [STEPS_ONLY_NOTE] : []),
    ];
    return { ...scope, by, alerts: alertsOf(all), overall, drift, ...completenessOf(selection, notes) };
  });
}
