import { countKnown, type FateCounts, type Shipped } from '../../../analysis/shipped.ts';
import { spendText } from '../../../analysis/value-text.ts';
import { plural, withCommas } from '../../../base/excerpt.ts';
import { type PageWriter, withTone } from '../../../render/page.ts';
import { spendNoteText } from '../../../render/spend.ts';
import { FATES } from '../../../shipping/evidence.ts';
import type { HealthReport } from '../report.ts';

export function fateCountsText(counts: FateCounts): string {
  return FATES.flatMap((fate) => (counts[fate] > 0 ? `${withCommas(counts[fate])} ${fate}` : [])).join(', ') || 'none';
}

export function shippedCostText({ usd_per_task: usd, usd_is_lower_bound: is_lower_bound }: Shipped): string {
  return spendText({ usd, is_lower_bound });
}

/** Empty if git knows nothing of any task. */
function shippedNoteText(shipped: Shipped): string {
  const { tasks, usd_per_task } = shipped;
  if (countKnown(tasks) === 0) return '';
  const cost = usd_per_task === null ? '' : ` A merged task cost ${shippedCostText(shipped)} on average.`;
  return `Of ${plural(countKnown(tasks) + tasks.unknown, 'task')} with changes: ${fateCountsText(tasks)}.${cost}`;
}

export function spendAndShippedNote({ spend, shipped }: HealthReport): string {
  return [spendNoteText(spend), shippedNoteText(shipped)].filter(Boolean).join(' ');
}

/** These say what the figures above them leave out, so they are never cut to fit. */
export function renderSpendAndShippedNotes(page: PageWriter, health: HealthReport): void {
  const text = spendAndShippedNote(health);
  if (text !== '') page.paragraph(withTone('faint', text));
}
