import type { Comparison, MetricComparison, SideSummary } from '../../../analysis/comparison.ts';
import { MIN_SESSIONS_PER_SIDE, type TestedDifference } from '../../../analysis/difference.ts';
import { valueText } from '../../../analysis/value-text.ts';
import { plural } from '../../../base/excerpt.ts';
import { CHANGE_VERDICT_TEXTS, changeText, formatDecimal, intervalText } from '../../../render/figures.ts';
import { rightAlignedColumn, type StyledText, type TerminalPage, withTone } from '../../../render/page.ts';
import { renderReportHeader } from '../../../render/scope.ts';
import { renderFootnotes } from '../../../render/sections.ts';
import type { CompareReport } from '../compare.ts';

const MAX_SESSIONS_NEEDED_SHOWN = 999;
const LEGEND =
  'Values are means over sessions, geometric for tokens and time. "too early (~N)" needs about N more sessions. Verdicts are corrected for the number of rows, so an interval that excludes zero is not enough.';

function verdictCell({ verdict, sessions_needed }: TestedDifference): StyledText {
  if (!sessions_needed) return CHANGE_VERDICT_TEXTS[verdict];
  const { total } = sessions_needed;
  return `too early (${total > MAX_SESSIONS_NEEDED_SHOWN ? `>${MAX_SESSIONS_NEEDED_SHOWN}` : `~${total}`})`;
}

function sessionsNeededText(
  { sessions_needed: needed, interval }: TestedDifference,
  { before, after }: Comparison,
): string {
  if (!needed) return '';
  const parts = [
    needed.after > 0 && `${plural(needed.after, 'more session')} for "${after.label}"`,
    needed.before > 0 && `${needed.before} more for "${before.label}"`,
  ];
  return ` It needs ${interval ? 'about' : 'at least'} ${parts.filter(Boolean).join(', and ')}.`;
}

function sideSizeAndDatesText({ sessions, tasks, from, until }: SideSummary): string {
  return sessions === 0
    ? 'no sessions'
    : `${plural(sessions, 'session')}, ${plural(tasks, 'task')}, ${from} to ${until}`;
}

function changeCells(metric: MetricComparison): StyledText[] {
  return [changeText(metric.difference, metric.unit), intervalText(metric.interval, metric.unit), verdictCell(metric)];
}

function rateCountsText({ before, after, metrics }: Comparison): string {
  const counts = metrics
    .filter(({ unit }) => unit === 'share')
    .map(({ title, basis }) => `${title.replace(' rate', '')} ${basis.before.count} and ${basis.after.count}`);
  return `Of A's ${plural(before.tasks, 'task')} and B's ${after.tasks}: ${counts.join('; ')}.`;
}

function renderComparison(page: TerminalPage, comparison: Comparison): void {
  const { before, after, metrics, also_changed, notes } = comparison;
  const [fitness] = metrics;
  page.gap();
  page.table(
    [{}, { share: 1, wrap: true }, { share: 1, wrap: true }],
    [
      [withTone('strong', 'A'), before.label, withTone('faint', sideSizeAndDatesText(before))],
      [withTone('strong', 'B'), after.label, withTone('faint', sideSizeAndDatesText(after))],
    ],
  );
  page.gap();
  if (fitness)
    page.paragraph(
      [
        'Fitness of B against A: ',
        CHANGE_VERDICT_TEXTS[fitness.verdict],
        `.${sessionsNeededText(fitness, comparison)}`,
      ],
      '',
    );
  if (before.sessions === 0 || after.sessions === 0) {
    renderFootnotes(page, notes);
    return;
  }
  if (also_changed.length === 0)
    page.paragraph(
      withTone('faint', 'No other change of model, agent, version, rules file or projects was found.'),
      '',
    );
  else page.paragraph(withTone('fair', 'These changed with it, and may be the cause:'), '');
  for (const { description } of also_changed) page.paragraph(description, '  - ');
  page.gap();
  page.table(
    [{ share: 1, wrap: true }, ...['A', 'B', 'Change', '95% interval'].map(rightAlignedColumn), { title: 'Verdict' }],
    metrics.map((each) => [
      each.title,
      valueText(each.before, each.unit),
      valueText(each.after, each.unit),
      ...changeCells(each),
    ]),
  );
  page.paragraph(withTone('faint', rateCountsText(comparison)));
  renderFootnotes(page, notes);
}

function renderRevisions(page: TerminalPage, comparisons: Comparison[]): void {
  const [first] = comparisons;
  const rows = comparisons.flatMap(({ after, metrics: [fitness] }) =>
    fitness ? [[after.label, String(after.sessions), formatDecimal(fitness.after), ...changeCells(fitness)]] : [],
  );
  page.table(
    [
      { title: 'Revision', share: 1 },
      ...['n', 'Fitness', 'Change', '95% interval'].map(rightAlignedColumn),
      { title: 'Verdict' },
    ],
    [
      [first?.before.label ?? '', String(first?.before.sessions), formatDecimal(first?.metrics[0]?.before ?? null)],
      ...rows,
    ],
  );
}

/** With several revisions, shows details only for the newest and for those with enough sessions. */
export function renderComparisons(page: TerminalPage, report: CompareReport): void {
  const { comparisons, notes } = report;
  const hasWork = renderReportHeader(page, 'Comparison', report);
  const shown = comparisons.filter(
    (each) =>
      hasWork &&
      (each === comparisons.at(-1) || Math.min(each.before.sessions, each.after.sessions) >= MIN_SESSIONS_PER_SIDE),
  );
  if (comparisons.length > 1) renderRevisions(page, comparisons);
  for (const comparison of shown) renderComparison(page, comparison);
  renderFootnotes(page, [
    ...notes,
    ...(shown.some(({ before, after }) => before.sessions > 0 && after.sessions > 0) ? [LEGEND] : []),
  ]);
}
