import { movementText } from '../../analysis/alerts.ts';
import type { Change } from '../../analysis/changes.ts';
import { charted } from '../../analysis/charted.ts';
import type { Followed } from '../../analysis/drift.ts';
import type { Trend } from '../../analysis/trend.ts';
import { SCALES } from '../../analysis/units.ts';
import { valueText } from '../../analysis/value-text.ts';
import { addDays, startOfDay } from '../../analysis/window.ts';
import { capitalised, plural } from '../../base/excerpt.ts';
import { significant } from '../../base/numbers.ts';
import type { HealthReport } from '../../pipeline/health-report.ts';
import { fitText, STATUSES, slopeText, trendFigures } from '../trend.ts';
import type { Chart } from './page-data.ts';

const PERIOD_DAYS = { day: 1, week: 7, month: 31 };
const GLOSSES: Record<string, string> = { conformance: ' (steps that succeeded)' };

function summaryOf(trend: Trend): string {
  const { n, mean, unit, slope, slope_per_month } = trend;
  if (n === 0) return 'Not in the logs.';
  if (slope === null) return `${trendFigures(trend)}.`;
  if (trend.shape) return `It ${movementText(trend)}.`;
  const per = slope_per_month === null ? 'session' : 'month';
  return `Mean of ${plural(n, 'session')}: ${valueText(mean, unit)} · ${slopeText(trend, per)} a ${per} · ${fitText(trend)}`;
}

export function trendChart(
  { periods, period_unit: unit, target, health_trend }: HealthReport,
  changes: Change[],
): Chart {
  const starts = periods.map(({ start }) => startOfDay(start, 'period'));
  const marks = changes.flatMap(({ time }, change) => {
    const period = starts.findLastIndex((start) => start <= time);
    const start = starts[period];
    if (start === undefined) return [];
    const end = starts[period + 1] ?? addDays(start, PERIOD_DAYS[unit]);
    return { change, at: period - 0.5 + (time - start) / (end - start) };
  });
  return {
    title: `Fitness by ${unit}`,
    status: STATUSES[health_trend.status],
    summary: summaryOf(health_trend),
    unit: 'score',
    dates: periods.map(({ start }) => (unit === 'month' ? start.slice(0, 7) : start)),
    values: periods.map(({ avg_fitness }) => avg_fitness),
    sessions: periods.map(({ sessions }) => sessions),
    isByPeriod: true,
    target,
    fitted: null,
    marks,
  };
}

export function driftChart(followed: Followed, changes: Change[]): Chart {
  const drift = charted(followed);
  const { points, fitted, step, unit, n } = drift;
  const { to, from } = SCALES[unit];
  const pointsASession = points.length / n;
  const fittedAt = (session: number, [first, last]: [number, number]): number => {
    if (step) return session < step.session - 1 ? step.before : step.after;
    return significant(from(to(first) + ((to(last) - to(first)) * session) / (n - 1)));
  };
  const marks = changes.flatMap(({ time }, change) => {
    const before = followed.series.findIndex((each) => each.time >= time);
    return before > 0 ? { change, at: before * pointsASession - 0.5 } : [];
  });
  return {
    title: capitalised(drift.title) + (drift.steps_only ? ', in steps only' : (GLOSSES[drift.metric] ?? '')),
    status: STATUSES[drift.status],
    summary: summaryOf(drift),
    unit,
    dates: points.map(({ date }) => date),
    values: points.map(({ value }) => value),
    sessions: points.map(({ sessions }) => sessions),
    isByPeriod: false,
    target: null,
    fitted: fitted && points.map((_, at) => fittedAt((at + 0.5) / pointsASession - 0.5, fitted)),
    marks,
  };
}
