import { describeTrendCauses, describeTrendChange } from '../../../analysis/alerts.ts';
import type { DriftWithPoints } from '../../../analysis/drift-points.ts';
import { valueText } from '../../../analysis/value-text.ts';
import { capitalise, formatNames } from '../../../base/excerpt.ts';
import { formatDecimal, pValueText } from '../../../render/figures.ts';
import { rightAlignedColumn, type TerminalPage, withTone } from '../../../render/page.ts';
import { renderReportHeader } from '../../../render/scope.ts';
import { renderFootnotes } from '../../../render/sections.ts';
import { renderAlerts, slopeText, splitTrendsByGroup, TREND_STATUS_TEXTS, trendText } from '../../../render/trend.ts';
import type { DriftReport } from '../drift.ts';
import { CHART_LEGEND, drawChart } from './chart.ts';

const METHOD_NOTES = {
  calibrated:
    'p is for the fitted line. The status also depends on the number of trends tested and the size of the change, so a small p alone is not enough.',
  reference: 'A line with R² above 0.3 counts as a change. With 10 sessions, pure noise reaches that one time in ten.',
};

/** Draws a trend's chart, and describes it if it is improving. The alerts already describe a degrading trend. */
function renderChart(page: TerminalPage, trend: DriftWithPoints): void {
  drawChart(page, trend);
  if (trend.status === 'improving')
    page.paragraph(`${capitalise(trend.title)} ${describeTrendChange(trend)}. ${describeTrendCauses(trend)}`);
}

/** Draws a chart for each measure that changed, and also for fitness if the user asked for this grouping. */
function renderGroup(page: TerminalPage, trends: [DriftWithPoints, ...DriftWithPoints[]], isRequested: boolean): void {
  const [{ by, group, reaches_back_to }] = trends;
  page.heading(`${capitalise(by)} ${group}`, reaches_back_to ? `(reaching back to ${reaches_back_to})` : '');
  page.table(
    [{}, ...['Mean', 'Session', 'Month', 'R²', 'p', 'n'].map(rightAlignedColumn), { title: 'Status', share: 1 }],
    trends.map((trend) => [
      trend.title,
      valueText(trend.mean, trend.unit),
      slopeText(trend, 'session'),
      slopeText(trend, 'month'),
      formatDecimal(trend.r_squared),
      pValueText(trend.p_value),
      String(trend.n),
      TREND_STATUS_TEXTS[trend.status],
    ]),
  );
  for (const trend of trends.filter(({ shape }, at) => shape !== null || (isRequested && at === 0))) {
    page.gap();
    page.paragraph(withTone('faint', trend.title));
    renderChart(page, trend);
  }
}

export function renderDrift(page: TerminalPage, report: DriftReport): void {
  const { alerts, overall, drift, by, notes } = report;
  const isCharted = overall.some(({ fitted }) => fitted !== null);
  if (renderReportHeader(page, 'Drift', report)) {
    if (alerts.length === 0 && isCharted) page.paragraph('No alert: no trend is degrading.', '');
    renderAlerts(page, alerts);
    for (const trend of overall) {
      page.heading(
        capitalise(trend.title),
        trend.mean === null ? '' : `(mean session ${valueText(trend.mean, trend.unit)})`,
      );
      page.paragraph(trendText(trend));
      renderChart(page, trend);
    }
    const { tested, untested } = splitTrendsByGroup(drift);
    const whole = tested.filter(([{ is_all_work }]) => is_all_work);
    for (const trends of tested.filter((each) => !whole.includes(each))) renderGroup(page, trends, by !== null);
    page.gap();
    if (whole.length > 0)
      page.paragraph(`All these sessions have ${formatNames(whole.map(([each]) => `${each.by} ${each.group}`))}.`, '');
    if (untested) page.paragraph(untested, '');
    if (by !== null && drift.length === 0) page.paragraph(`The logs name no ${by}.`, '');
  }
  renderFootnotes(page, [...(isCharted ? [CHART_LEGEND, METHOD_NOTES[report.scorer.profile]] : []), ...notes]);
}
