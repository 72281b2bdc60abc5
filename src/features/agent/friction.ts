import type { ReportScope } from '../../analysis/selection.ts';
import { formatLocalDate } from '../../analysis/window.ts';
import { plural } from '../../base/excerpt.ts';
import { stripText, type TextFields } from '../../base/strip-text.ts';
import { DAY_MS } from '../../base/time.ts';
import { type ReportCompleteness, type ReportOptions, reportCompleteness, withSelection } from '../../query/report.ts';
import { withUpdatedCorpus } from '../failures/index.ts';
import {
  entryToVent,
  type FrictionByOwner,
  type FrictionCost,
  frictionByOwner,
  type RecurringVent,
  recurringVents,
  sumAffectedTaskCost,
  type Vent,
} from './compute/friction.ts';
import { selectVents } from './select-vents.ts';

export interface Friction extends FrictionByOwner, ReportScope, ReportCompleteness {
  recurring: RecurringVent[];
  /** Tasks that failed or hit an outage, but have no vent. */
  unvented: FrictionCost;
  /** Oldest first. */
  vents: (Vent & { task: number | null; tokens: number | null; seconds: number | null })[];
}

const TEXT_FIELDS: TextFields<Friction> = { recurring: { message: '' }, vents: { message: '' } };

/** Summarises the agents' vents: recurring problems, their owners, and the cost of the affected tasks. */
export function frictionReport(options: ReportOptions = {}): Promise<Friction> {
  return withSelection(options, 'all history', async (selection, workspace) =>
    withUpdatedCorpus(
      workspace,
      { access: workspace.storesMetrics ? 'write' : 'scratch' },
      ({ tables, patterns }): Friction => {
        const entries = tables.entries.ofSource('vent').filter(({ withdrawn }) => !withdrawn);
        const vents = selectVents(entries, selection, options, workspace);
        const vented = new Set(vents.map(({ during }) => during?.task));
        const unvented = selection.current.filter(
          ({ task }) => (task.outcome === 'failed' || task.outcome_reason === 'outage') && !vented.has(task),
        );
        const unlinked = vents.filter(({ during }) => during === null).length;
        const others = entries.length - vents.length;
        const notes = [
          unlinked > 0 && `No scored task is known for ${plural(unlinked, 'vent')}; their cost is not counted.`,
          others > 0 && `Left out ${plural(others, 'vent')} outside these paths, dates or filters.`,
        ].filter((note) => note !== false);
        const { window } = selection.scope;
        const first = vents[0] && formatLocalDate(Date.parse(vents[0].entry.at));
        const earlierDays = first && first < window.from ? (Date.parse(window.from) - Date.parse(first)) / DAY_MS : 0;
        const friction: Friction = {
          ...frictionByOwner(vents),
          recurring: recurringVents(vents, patterns),
          unvented: sumAffectedTaskCost(unvented),
          vents: vents.map(({ entry, during }) => {
            const { tokens, seconds } = sumAffectedTaskCost([during]);
            return { ...entryToVent(entry, during), task: during?.number ?? null, tokens, seconds };
          }),
          ...selection.scope,
          window: first && earlierDays > 0 ? { ...window, from: first, days: window.days + earlierDays } : window,
          ...reportCompleteness(selection, notes),
        };
        return stripText(friction, TEXT_FIELDS, options);
      },
    ),
  );
}
