import type { Alert } from '../analysis/alerts.ts';
import type { Drift } from '../analysis/drift.ts';
import { FEWEST_SESSIONS, type Trend } from '../analysis/trend.ts';
import { reportedChange } from '../analysis/units.ts';
import { listed, plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { changeText, fixed, pValueText } from './figures.ts';
import { type Sheet, type Text, toned } from './page.ts';

export const STATUSES: Record<Trend['status'], Text> = {
  improving: toned('good', 'improving'),
  stable: 'stable',
  degrading: toned('bad', 'degrading'),
  insufficient_data: 'too early to tell',
};

export function slopeText({ slope, slope_per_month, unit }: Trend, per: 'session' | 'month'): string {
  const change = per === 'session' ? slope : slope_per_month;
  return changeText(change === null ? null : reportedChange(change, unit), unit, per === 'session' ? 2 : 0);
}

export function fitText({ r_squared, p_value }: Trend): string {
  return `R² ${fixed(r_squared)}, p ${pValueText(p_value)}`;
}

/** The figures of the line. */
export function trendFigures(trend: Trend): string {
  const { slope, slope_per_month, n, reaches_back_to } = trend;
  if (slope === null)
    return `${plural(n, 'session')} record${n === 1 ? 's' : ''} it, and a trend takes ${FEWEST_SESSIONS}`;
  const monthly = slope_per_month === null ? '' : `, ${slopeText(trend, 'month')} a month,`;
  const reach = reaches_back_to ? `, reaching back to ${reaches_back_to}` : '';
  return `${slopeText(trend, 'session')} a session${monthly} over ${n} sessions${reach} (${fitText(trend)})`;
}

/** A step has a test of its own, and can be sure where the line is not. */
export function trendText(trend: Trend): Text[] {
  const step = trend.step && trend.shape === 'step' ? ` in a step on ${trend.step.date}. As a line` : '';
  return [STATUSES[trend.status], `${step}: ${trendFigures(trend)}`];
}

export function renderAlerts(page: Sheet, alerts: Alert[]): void {
  for (const { message } of alerts) page.paragraph([toned('bad', 'Alert: '), message], '! ');
  page.gap();
}

/** Each group's trends, fitness first, for the groups with enough sessions; and a line that names the others. */
export function groupsOf<Each extends Drift>(drift: Each[]): { tested: [Each, ...Each[]][]; untested: Text | null } {
  const groups = [...groupBy(drift, ({ by, group }) => `${by} ${group}`).values()] as [Each, ...Each[]][];
  const few = groups
    .filter(([fitness]) => fitness.status === 'insufficient_data')
    .map(([{ group, n }]) => `${group} (${n})`);
  return {
    tested: groups.filter(([fitness]) => fitness.status !== 'insufficient_data'),
    untested:
      few.length === 0 ? null : toned('faint', `Under ${FEWEST_SESSIONS} sessions, too few to tell: ${listed(few)}`),
  };
}
