import { describeTrendChange } from '../../../../analysis/alerts.ts';
import type { TrendWithSeries } from '../../../../analysis/drift.ts';
import { withChartPoints } from '../../../../analysis/drift-points.ts';
import type { Trend } from '../../../../analysis/trend.ts';
import { UNIT_SCALES } from '../../../../analysis/units.ts';
import { valueText } from '../../../../analysis/value-text.ts';
import { addDays, parseDayStart } from '../../../../analysis/window.ts';
import { capitalise, plural } from '../../../../base/excerpt.ts';
import { roundSignificant } from '../../../../base/numbers.ts';
import type { TimelineChange, TrendChart } from '../../../../render/page-data.ts';
import { goodnessOfFitText, slopeText, TREND_STATUS_TEXTS, trendStatisticsText } from '../../../../render/trend.ts';
import type { HealthReport } from '../../report.ts';

const PERIOD_DAYS = { day: 1, week: 7, month: 31 };
const TITLE_SUFFIXES: Record<string, string> = { conformance: ' (steps that succeeded)' };

function trendSummaryText(trend: Trend): string {
  const { n, mean, unit, slope, slope_per_month } = trend;
  if (n === 0) return 'Not in the logs.';
  if (slope === null) return `${trendStatisticsText(trend)}.`;
  if (trend.shape) return `It ${describeTrendChange(trend)}.`;
  const per = slope_per_month === null ? 'session' : 'month';
  return `Mean of ${plural(n, 'session')}: ${valueText(mean, unit)} · ${slopeText(trend, per)} a ${per} · ${goodnessOfFitText(trend)}`;
}

export function buildFitnessChart(
  { periods, period_unit: unit, target, health_trend }: HealthReport,
  changes: TimelineChange[],
): TrendChart {
  const starts = periods.map(({ start }) => parseDayStart(start, 'period'));
  const marks = changes.flatMap(({ time }, change) => {
    const period = starts.findLastIndex((start) => start <= time);
    const start = starts[period];
    if (start === undefined) return [];
    const end = starts[period + 1] ?? addDays(start, PERIOD_DAYS[unit]);
    return { change, at: period - 0.5 + (time - start) / (end - start) };
  });
  return {
    title: `Fitness by ${unit}`,
    status: TREND_STATUS_TEXTS[health_trend.status],
    summary: trendSummaryText(health_trend),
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

export function buildDriftChart(trendSeries: TrendWithSeries, changes: TimelineChange[]): TrendChart {
  const drift = withChartPoints(trendSeries);
  const { points, fitted, step, unit, n } = drift;
  const { to, from } = UNIT_SCALES[unit];
  const pointsPerSession = points.length / n;
  const fittedAt = (session: number, [first, last]: [number, number]): number => {
    if (step) return session < step.session - 1 ? step.before : step.after;
    return roundSignificant(from(to(first) + ((to(last) - to(first)) * session) / (n - 1)));
  };
  const marks = changes.flatMap(({ time }, change) => {
    const before = trendSeries.series.findIndex((each) => each.time >= time);
    return before > 0 ? { change, at: before * pointsPerSession - 0.5 } : [];
  });
  return {
    title: capitalise(drift.title) + (drift.steps_only ? ', in steps only' : (TITLE_SUFFIXES[drift.metric] ?? '')),
    status: TREND_STATUS_TEXTS[drift.status],
    summary: trendSummaryText(drift),
    unit,
    dates: points.map(({ date }) => date),
    values: points.map(({ value }) => value),
    sessions: points.map(({ sessions }) => sessions),
    isByPeriod: false,
    target: null,
    fitted: fitted && points.map((_, at) => fittedAt((at + 0.5) / pointsPerSession - 0.5, fitted)),
    marks,
  };
}
