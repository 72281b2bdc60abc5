import { caveatsOf } from '../../analysis/notes.ts';
import { billedTokensIn, type Scope } from '../../analysis/selection.ts';
import { plural } from '../../base/excerpt.ts';
import {
  type Completeness,
  completenessOf,
  type ReportOptions,
  stepsReader,
  withSelection,
} from '../../query/report.ts';
import { type Efficiency, efficiencyOf } from './compute.ts';

export { billedTokensOf, type Efficiency, efficiencyOf } from './compute.ts';

export interface EfficiencyReport extends Scope, Efficiency, Completeness {}

/** Reports where tokens were spent, what was billed, and how much was wasted. */
export async function getEfficiency(options: ReportOptions = {}): Promise<EfficiencyReport> {
  return withSelection(options, 'recent', async (selection) => {
    const efficiency = efficiencyOf(selection.current.map(stepsReader(selection)), billedTokensIn(selection));
    const low = efficiency.coverage.runs_undercounting_output;
    const undercount = `The logs of ${plural(low, 'run')} undercount output. Billed output and the tokens of runs and tasks are lower bounds there, and not to be compared; the tokens of steps are not affected.`;
    const notes = [...(low > 0 ? [undercount] : []), ...caveatsOf(selection)];
    return { ...selection.scope, ...efficiency, ...completenessOf(selection, notes) };
  });
}
