import { describeTrendCauses, describeTrendChange, describeTrendSubject } from '../../../analysis/alerts.ts';
import type { DriftWithPoints } from '../../../analysis/drift-points.ts';
import { displayUnitOf } from '../../../analysis/measures.ts';
import type { SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { valueText } from '../../../analysis/value-text.ts';
import { capitalise, formatNames } from '../../../base/excerpt.ts';
import { rightAlignedColumn, type TerminalPage, withTone } from '../../../render/page.ts';
import { renderReportHeader } from '../../../render/scope.ts';
import { renderFootnotes } from '../../../render/sections.ts';
import {
  GROUP_TREND_NOTE,
  renderVerdict,
  splitTrendsByGroup,
  TREND_STATISTICS_COLUMNS,
  TREND_STATISTICS_NOTES,
  trendStatisticsCells,
  trendStatusText,
  trendSummaryText,
} from '../../../render/trend.ts';
import type { DriftReport } from '../drift.ts';
import { CHART_LEGEND, drawChart } from './chart.ts';

type GroupTrends = [DriftWithPoints, ...DriftWithPoints[]];

function renderTrendTable(page: TerminalPage, trends: DriftWithPoints[], verbose: boolean): void {
  page.table(
    [{ share: 1 }, rightAlignedColumn('Mean'), ...(verbose ? TREND_STATISTICS_COLUMNS : []), { title: 'Trend' }],
    trends.map((trend) => [
      capitalise(trend.title),
      valueText(trend.mean, displayUnitOf(trend)),
      ...(verbose ? trendStatisticsCells(trend) : []),
      trendStatusText(trend),
    ]),
  );
}

function renderTrendChart(page: TerminalPage, trend: DriftWithPoints): void {
  if (!trend.fitted) return;
  const subject = capitalise(describeTrendSubject(trend));
  page.gap();
  if (!trend.levels) page.paragraph(`${subject}: ${trendSummaryText(trend)}`);
  else {
    const lead = trend.status === 'degrading' ? [withTone('bad', 'Alert: ')] : [];
    page.paragraph([...lead, `${subject} ${describeTrendChange(trend)}. ${describeTrendCauses(trend)}`]);
  }
  drawChart(page, trend);
}

/** Draws a chart for each measure that changed, and for the first `chartCount` measures in any case. */
function renderTrends(
  page: TerminalPage,
  title: string,
  trends: GroupTrends,
  chartCount: number,
  verbose: boolean,
): void {
  const [{ reaches_back_to }] = trends;
  page.heading(title, reaches_back_to ? `(from ${reaches_back_to})` : '');
  renderTrendTable(page, trends, verbose);
  for (const trend of trends.filter(({ levels }, at) => levels !== null || at < chartCount))
    renderTrendChart(page, trend);
}

export function renderDrift(
  page: TerminalPage,
  report: DriftReport,
  commands: SuggestedCommands,
  { verbose = false }: { verbose?: boolean },
): void {
  const { verdict, overall, drift, by, notes } = report;
  const remarks: string[] = [];
  if (renderReportHeader(page, 'Drift', report, commands.rerun('drift', { by: by ?? undefined, verbose }))) {
    renderVerdict(page, verdict);
    renderTrends(page, 'All work', overall as GroupTrends, verbose ? overall.length : 1, verbose);
    const { tested, untested } = splitTrendsByGroup(drift);
    const whole = tested.filter(([{ is_all_work }]) => is_all_work);
    const parts = tested.filter((each) => !whole.includes(each));
    for (const trends of parts)
      renderTrends(page, `${capitalise(trends[0].by)} ${trends[0].group}`, trends, by === null ? 0 : 1, verbose);
    page.gap();
    if (whole.length > 0)
      page.paragraph(`All these sessions have ${formatNames(whole.map(([each]) => `${each.by} ${each.group}`))}.`, '');
    if (untested) page.paragraph(untested, '');
    if (by !== null && drift.length === 0) page.paragraph(`The logs name no ${by}.`, '');
    if (parts.length > 0) remarks.push(GROUP_TREND_NOTE);
    if (overall.some(({ fitted }) => fitted !== null)) remarks.push(CHART_LEGEND);
    if (verbose || report.scorer.profile === 'reference') remarks.push(TREND_STATISTICS_NOTES[report.scorer.profile]);
  }
  renderFootnotes(page, [...remarks, ...notes]);
}
