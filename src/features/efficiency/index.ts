import { billIn } from '../../analysis/billing.ts';
import { buildReportCaveats, PARTIAL_INPUT_NOTE } from '../../analysis/notes.ts';
import type { ReportScope } from '../../analysis/selection.ts';
import { plural } from '../../base/excerpt.ts';
import { type ReportCompleteness, type ReportOptions, reportCompleteness, withSelection } from '../../query/report.ts';
import { computeEfficiency, type Efficiency } from './compute.ts';

export { computeEfficiency, type Efficiency } from './compute.ts';

export interface EfficiencyReport extends ReportScope, Efficiency, ReportCompleteness {}

/** Reports where tokens were spent, what was billed, and how much was wasted. */
export async function getEfficiency(options: ReportOptions = {}): Promise<EfficiencyReport> {
  return withSelection(options, 'recent', async (selection, { store }) => {
    const efficiency = store.cache.whileReading(() => computeEfficiency(selection.current, billIn(selection)));
    const low = efficiency.coverage.runs_undercounting_output;
    const undercount = `The logs of ${plural(low, 'run')} undercount output. Billed output and the tokens of runs and tasks are lower bounds there, and not to be compared; the tokens of steps are not affected.`;
    const notes = [
      ...(low > 0 ? [undercount] : []),
      ...(efficiency.input_is_lower_bound ? [PARTIAL_INPUT_NOTE] : []),
      ...buildReportCaveats(selection),
    ];
    return { ...selection.scope, ...efficiency, ...reportCompleteness(selection, notes) };
  });
}
