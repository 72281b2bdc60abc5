import { PERIOD_UNITS, type ReportGrouping } from '../../../analysis/groupings.ts';
import { countKnown } from '../../../analysis/shipped.ts';
import { percentText, spendText, UNKNOWN_VALUE_TEXT } from '../../../analysis/value-text.ts';
import { capitalise, withCommas } from '../../../base/excerpt.ts';
import { changeText, fitnessText, formatDecimal, intervalText } from '../../../render/figures.ts';
import { type PageWriter, rightAlignedColumn, type StyledText, withTone } from '../../../render/page.ts';
import type { GroupRow } from '../compute/groups.ts';
import type { HealthReport } from '../report.ts';
import { renderSpendAndShippedNotes, shippedCostText } from './spend-and-shipped.ts';

type RowFigures = Pick<
  GroupRow,
  'total_tasks' | 'avg_fitness' | 'fitness_interval' | 'pushback_rate' | 'spend' | 'shipped'
>;

function figureCells(row: RowFigures, target: number): StyledText[] {
  const { total_tasks, avg_fitness, fitness_interval, pushback_rate, spend, shipped } = row;
  const known = countKnown(shipped.tasks);
  return [
    withCommas(total_tasks),
    fitnessText(avg_fitness, target),
    withTone('faint', fitness_interval?.map((end) => formatDecimal(end)).join('–') ?? ''),
    pushback_rate === null ? UNKNOWN_VALUE_TEXT : percentText(pushback_rate),
    spendText(spend),
    known === 0 ? UNKNOWN_VALUE_TEXT : `${withCommas(shipped.tasks.merged)}/${withCommas(known)}`,
    shippedCostText(shipped),
  ];
}

function describeDifferences(groups: GroupRow[], by: ReportGrouping): StyledText[][] {
  const compared = groups.flatMap(({ group, comparison }) => (comparison ? { group, ...comparison } : []));
  const real = compared.flatMap(({ group, against, verdict, difference, interval }) =>
    verdict === 'better' || verdict === 'worse'
      ? [
          [
            withTone(verdict === 'better' ? 'good' : 'bad', `${capitalise(verdict)}:`),
            ` ${group} against ${against}, fitness ${changeText(difference, 'score')} (${intervalText(interval, 'score')}).`,
          ],
        ]
      : [],
  );
  if (real.length === compared.length) return real;
  const other = PERIOD_UNITS.some((unit) => unit === by) ? `the ${by} before` : compared[0]?.against;
  return [...real, [`No ${real.length > 0 ? 'other ' : ''}${by} is shown to differ in fitness from ${other}.`]];
}

/** One row for each group, and their total. Columns that nothing fills are left out. */
export function renderGroupTable(page: PageWriter, health: HealthReport): void {
  const { by, groups, target } = health;
  if (!by || !groups) return;
  const titles = ['Tasks', 'Fitness', '95%', 'Pushback', 'Spend', 'Shipped', 'Each'];
  const rows = [
    ...groups.map((row) => [row.group ?? withTone('faint', `(no ${by})`), ...figureCells(row, target)]),
    [withTone('strong', 'Total'), ...figureCells({ ...health, fitness_interval: null }, target)],
  ];
  const hasShipped = countKnown(health.shipped.tasks) > 0;
  const width = hasShipped ? titles.length : titles.indexOf('Shipped');
  page.table(
    [
      { title: by === 'week' ? 'Week from' : capitalise(by), share: 1, wrap: true },
      ...titles.slice(0, width).map(rightAlignedColumn),
    ],
    rows.map((row) => row.slice(0, 1 + width)),
  );
  page.gap();
  for (const line of describeDifferences(groups, by)) page.paragraph(line);
  const legend = hasShipped
    ? '"Shipped" is the merged tasks of those whose fate git knows, and "Each" their mean spend.'
    : 'Git knows nothing of what shipped. If the repository has moved, give --repo.';
  page.paragraph(withTone('faint', `Only fitness is tested; the other differences may be chance. ${legend}`));
  renderSpendAndShippedNotes(page, health);
}
