import type { Alert } from '../analysis/alerts.ts';
import type { GroupTrend } from '../analysis/drift.ts';
import { MIN_TREND_SESSIONS, type Trend } from '../analysis/trend.ts';
import { toReportedChange } from '../analysis/units.ts';
import { formatNames, plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { changeText, formatDecimal, pValueText } from './figures.ts';
import { type PageWriter, type StyledText, withTone } from './page.ts';

export const TREND_STATUS_TEXTS: Record<Trend['status'], StyledText> = {
  improving: withTone('good', 'improving'),
  stable: 'stable',
  degrading: withTone('bad', 'degrading'),
  insufficient_data: 'too early to tell',
};

export function slopeText({ slope, slope_per_month, unit }: Trend, per: 'session' | 'month'): string {
  const change = per === 'session' ? slope : slope_per_month;
  return changeText(change === null ? null : toReportedChange(change, unit), unit, per === 'session' ? 2 : 0);
}

export function goodnessOfFitText({ r_squared, p_value }: Trend): string {
  return `R² ${formatDecimal(r_squared)}, p ${pValueText(p_value)}`;
}

/** Describes the fitted line: its slope, sample size and fit. */
export function trendStatisticsText(trend: Trend): string {
  const { slope, slope_per_month, n, reaches_back_to } = trend;
  if (slope === null)
    return `${plural(n, 'session')} record${n === 1 ? 's' : ''} it, and a trend needs ${MIN_TREND_SESSIONS}`;
  const monthly = slope_per_month === null ? '' : `, ${slopeText(trend, 'month')} per month,`;
  const since = reaches_back_to ? `, reaching back to ${reaches_back_to}` : '';
  return `${slopeText(trend, 'session')} per session${monthly} over ${n} sessions${since} (${goodnessOfFitText(trend)})`;
}

/** Describes a trend's status and line. A step is tested separately, and can be significant when the line is not. */
export function trendText(trend: Trend): StyledText[] {
  const step = trend.step && trend.shape === 'step' ? ` in a step on ${trend.step.date}. As a line` : '';
  return [TREND_STATUS_TEXTS[trend.status], `${step}: ${trendStatisticsText(trend)}`];
}

export function renderAlerts(page: PageWriter, alerts: Alert[]): void {
  for (const { message } of alerts) page.paragraph([withTone('bad', 'Alert: '), message], '! ');
  page.gap();
}

/** Returns the trends of each group with enough sessions (fitness first), and a line that lists the other groups. */
export function splitTrendsByGroup<Each extends GroupTrend>(
  drift: Each[],
): { tested: [Each, ...Each[]][]; untested: StyledText | null } {
  const groups = [...groupBy(drift, ({ by, group }) => `${by} ${group}`).values()] as [Each, ...Each[]][];
  const few = groups
    .filter(([fitness]) => fitness.status === 'insufficient_data')
    .map(([{ group, n }]) => `${group} (${n})`);
  return {
    tested: groups.filter(([fitness]) => fitness.status !== 'insufficient_data'),
    untested:
      few.length === 0
        ? null
        : withTone('faint', `Under ${MIN_TREND_SESSIONS} sessions, too few to tell: ${formatNames(few)}`),
  };
}
