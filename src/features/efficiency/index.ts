import { billIn } from '../../analysis/billing.ts';
import { buildReportCaveats, PARTIAL_INPUT_NOTE } from '../../analysis/notes.ts';
import type { ReportScope } from '../../analysis/selection.ts';
import { type SpendSummary, summariseSpend } from '../../analysis/spend-summary.ts';
import { plural } from '../../base/excerpt.ts';
import { findPlanLimits } from '../../query/plan-limits.ts';
import { type ReportCompleteness, type ReportOptions, reportCompleteness, withSelection } from '../../query/report.ts';
import { computeEfficiency, type Efficiency } from './compute.ts';

export { computeEfficiency, type Efficiency } from './compute.ts';

export interface EfficiencyReport extends ReportScope, Efficiency, ReportCompleteness {
  spend: SpendSummary;
}

/** Reports where tokens were spent, what was billed, and how much was wasted. */
export async function getEfficiency(options: ReportOptions = {}): Promise<EfficiencyReport> {
  return withSelection(options, 'recent', async (selection, workspace) => {
    const efficiency = workspace.store.cache.whileReading(() =>
      computeEfficiency(selection.current, billIn(selection)),
    );
    const low = efficiency.coverage.runs_undercounting_output;
    const undercount = `The logs of ${plural(low, 'run')} undercount output. Billed output and the tokens of runs and tasks are lower bounds there, and not to be compared; the tokens of steps are not affected.`;
    const notes = [
      ...(low > 0 ? [undercount] : []),
      ...(efficiency.input_is_lower_bound ? [PARTIAL_INPUT_NOTE] : []),
      ...buildReportCaveats(selection),
    ];
    const spend = summariseSpend(
      efficiency.spend,
      efficiency.cost_usd,
      findPlanLimits(selection, options.paths, workspace),
    );
    return { ...selection.scope, ...efficiency, spend, ...reportCompleteness(selection, notes) };
  });
}
