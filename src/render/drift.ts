import { causeText, movementText } from '../analysis/alerts.ts';
import type { ChartedDrift } from '../analysis/charted.ts';
import { valueText } from '../analysis/value-text.ts';
import { capitalised, listed } from '../base/excerpt.ts';
import type { DriftReport } from '../pipeline/drift.ts';
import { CHART_KEY, drawChart } from './chart.ts';
import { fixed, pValueText } from './figures.ts';
import { type Page, rightAligned, toned } from './page.ts';
import { openReport } from './scope.ts';
import { footnotes } from './sections.ts';
import { groupsOf, renderAlerts, STATUSES, slopeText, trendText } from './trend.ts';

const RULES = {
  calibrated:
    'p is that of the line. A status allows for the number of trends tested and for the size of the change, so a small p alone does not make one.',
  reference: 'A line with R² above 0.3 counts as a change, as it does for a tenth of pure noise at 10 sessions.',
};

/** A degrading trend is told among the alerts. */
function renderChart(page: Page, trend: ChartedDrift): void {
  drawChart(page, trend);
  if (trend.status === 'improving')
    page.paragraph(`${capitalised(trend.title)} ${movementText(trend)}. ${causeText(trend)}`);
}

/** A chart is drawn for what moved and, where the user asked for these groups, for fitness. */
function renderGroup(page: Page, trends: [ChartedDrift, ...ChartedDrift[]], wasAsked: boolean): void {
  const [{ by, group, reaches_back_to }] = trends;
  page.heading(`${capitalised(by)} ${group}`, reaches_back_to ? `(reaching back to ${reaches_back_to})` : '');
  page.table(
    [{}, ...['Mean', 'Session', 'Month', 'R²', 'p', 'n'].map(rightAligned), { title: 'Status', share: 1 }],
    trends.map((trend) => [
      trend.title,
      valueText(trend.mean, trend.unit),
      slopeText(trend, 'session'),
      slopeText(trend, 'month'),
      fixed(trend.r_squared),
      pValueText(trend.p_value),
      String(trend.n),
      STATUSES[trend.status],
    ]),
  );
  for (const trend of trends.filter(({ shape }, at) => shape !== null || (wasAsked && at === 0))) {
    page.gap();
    page.paragraph(toned('faint', trend.title));
    renderChart(page, trend);
  }
}

export function renderDrift(page: Page, report: DriftReport): void {
  const { alerts, overall, drift, by, notes } = report;
  const isCharted = overall.some(({ fitted }) => fitted !== null);
  if (openReport(page, 'Drift', report)) {
    if (alerts.length === 0 && isCharted) page.paragraph('No alert: no trend is degrading.', '');
    renderAlerts(page, alerts);
    for (const trend of overall) {
      page.heading(
        capitalised(trend.title),
        trend.mean === null ? '' : `(mean session ${valueText(trend.mean, trend.unit)})`,
      );
      page.paragraph(trendText(trend));
      renderChart(page, trend);
    }
    const { tested, untested } = groupsOf(drift);
    const whole = tested.filter(([{ is_all_work }]) => is_all_work);
    for (const trends of tested.filter((each) => !whole.includes(each))) renderGroup(page, trends, by !== null);
    page.gap();
    if (whole.length > 0)
      page.paragraph(`All this work is of ${listed(whole.map(([each]) => `${each.by} ${each.group}`))}.`, '');
    if (untested) page.paragraph(untested, '');
    if (by !== null && drift.length === 0) page.paragraph(`The logs name no ${by}.`, '');
  }
  footnotes(page, [...(isCharted ? [CHART_KEY, RULES[report.scorer.profile]] : []), ...notes]);
}
