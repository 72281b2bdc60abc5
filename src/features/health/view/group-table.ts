import { isPeriod, type ReportGrouping } from '../../../analysis/groupings.ts';
import { countKnown } from '../../../analysis/shipped.ts';
import { spendText, UNKNOWN_VALUE_TEXT, valueText } from '../../../analysis/value-text.ts';
import { capitalise, formatCountOutOf, withCommas } from '../../../base/excerpt.ts';
import { countOf } from '../../../base/numbers.ts';
import { changeText, fitnessText, formatDecimal, intervalText } from '../../../render/figures.ts';
import { type Column, type PageWriter, rightAlignedColumn, type StyledText, withTone } from '../../../render/page.ts';
import { spendNoteText } from '../../../render/spend.ts';
import type { GroupRow } from '../compute/groups.ts';
import type { HealthReport } from '../report.ts';
import { shippedCostText } from './spend-and-shipped.ts';

type TableRow = Pick<
  GroupRow,
  'total_tasks' | 'avg_fitness' | 'fitness_interval' | 'pushback_rate' | 'spend' | 'shipped'
> & {
  name: StyledText;
};

function renderScores(page: PageWriter, nameColumn: Column, rows: TableRow[], target: number): void {
  page.table(
    [nameColumn, ...['Tasks', 'Fitness', '95% range', 'Pushback', 'Spend'].map(rightAlignedColumn)],
    rows.map(({ name, total_tasks, avg_fitness, fitness_interval, pushback_rate, spend }) => [
      name,
      withCommas(total_tasks),
      fitnessText(avg_fitness, target),
      withTone('faint', fitness_interval?.map((end) => formatDecimal(end)).join('–') ?? ''),
      valueText(pushback_rate, 'share'),
      spendText(spend),
    ]),
  );
}

function renderShipped(page: PageWriter, nameColumn: Column, rows: TableRow[]): void {
  page.heading('What shipped', '(of the tasks that git knows of; the mean spend of a merged one)');
  page.table(
    [nameColumn, ...['Merged', 'Share', 'Cost each', 'Reverted', 'Unknown'].map(rightAlignedColumn)],
    rows
      .filter(({ shipped: { tasks } }) => countKnown(tasks) + tasks.unknown > 0)
      .map(({ name, shipped }) => [
        name,
        shipped.share === null ? UNKNOWN_VALUE_TEXT : formatCountOutOf(shipped.tasks.merged, countKnown(shipped.tasks)),
        valueText(shipped.share, 'share'),
        shippedCostText(shipped),
        withCommas(shipped.tasks.reverted),
        withCommas(shipped.tasks.unknown),
      ]),
  );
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
  const untested = countOf(groups, ({ group, total_tasks }) => group !== null && total_tasks > 0) - 1 - compared.length;
  const caveat = untested > 0 ? [[`The ${withCommas(untested)} smallest were not tested.`]] : [];
  if (real.length === compared.length) return [...real, ...caveat];
  const other = isPeriod(by) ? `the ${by} before` : compared[0]?.against;
  return [
    ...real,
    [`No ${real.length > 0 ? 'other ' : ''}${by} is shown to differ in fitness from ${other}.`],
    ...caveat,
  ];
}

/** One row for each group, and their total. */
export function renderGroupTable(page: PageWriter, health: HealthReport): void {
  const { by, groups, target, shipped } = health;
  if (!by || !groups) return;
  const nameColumn: Column = { title: by === 'week' ? 'Week from' : capitalise(by), share: 1, wrap: true };
  const rows = [
    ...groups.map((row) => ({ ...row, name: row.group ?? withTone('faint', `(no ${by})`) })),
    { ...health, fitness_interval: null, name: withTone('strong', 'Total') },
  ];
  renderScores(page, nameColumn, rows, target);
  page.gap();
  for (const line of describeDifferences(groups, by)) page.paragraph(line);
  page.paragraph(
    withTone('faint', `Only fitness is tested; the other differences may be chance. ${spendNoteText(health.spend)}`),
  );
  if (countKnown(shipped.tasks) > 0) renderShipped(page, nameColumn, rows);
  else if (shipped.tasks.unknown > 0)
    page.paragraph(withTone('faint', 'What shipped is unknown. If the repository is elsewhere, give --repo.'));
}
