import type { TrendWithSeries } from '../../../../analysis/drift.ts';
import { withChartPoints } from '../../../../analysis/drift-points.ts';
import { displayUnitOf, type MeasuredSession } from '../../../../analysis/measures.ts';
import { addDays, formatLocalDate, parseDayStart } from '../../../../analysis/window.ts';
import { capitalise, plural } from '../../../../base/excerpt.ts';
import { splitEvenly } from '../../../../base/group.ts';
import { roundSignificant } from '../../../../base/numbers.ts';
import { formatDecimal } from '../../../../render/figures.ts';
import type { TimelineChange, TrendChart } from '../../../../render/page-data.ts';
import { targetComparisonText } from '../../../../render/scorecard.ts';
import { trendLevelAt, trendStatusText, trendSummaryText } from '../../../../render/trend.ts';
import type { HealthReport } from '../../report.ts';
import type { SessionSets } from './session-sets.ts';

const PERIOD_DAYS = { day: 1, week: 7, month: 31 };

export function buildFitnessChart(
  { periods, period_unit: unit, target, avg_fitness, total_sessions, total_tasks }: HealthReport,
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
    status: '',
    summary: `${formatDecimal(avg_fitness)} on average, over ${plural(total_tasks, 'task')} in ${plural(total_sessions, 'session')}.`,
    unit: 'score',
    dates: periods.map(({ start }) => (unit === 'month' ? start.slice(0, 7) : start)),
    spans: periods.map(({ start, until }) => [start, until]),
    values: periods.map(({ avg_fitness }) => avg_fitness),
    sessions: periods.map(({ sessions }) => sessions),
    isByPeriod: true,
    target: targetComparisonText(null, target) === '' ? null : target,
    fitted: null,
    marks,
  };
}

export function buildDriftChart(
  trendSeries: TrendWithSeries,
  changes: TimelineChange[],
  sets: SessionSets,
): TrendChart {
  const drift = withChartPoints(trendSeries);
  const { points, fitted, n } = drift;
  const pointsPerSession = points.length / n;
  const levelAt = (at: number): number =>
    roundSignificant(trendLevelAt(drift, (at + 0.5) / pointsPerSession - 0.5) ?? 0);
  const series = trendSeries.series();
  const marks = changes.flatMap(({ time }, change) => {
    const before = series.findIndex((each) => each.time >= time);
    return before > 0 ? { change, at: before * pointsPerSession - 0.5 } : [];
  });
  const spans = splitEvenly(series, points.length).map((part): TrendChart['spans'][number] => {
    const [first, last] = [part[0], part.at(-1)] as [MeasuredSession, MeasuredSession];
    const id = first === last ? sets.idOf(first.session) : undefined;
    const days = [formatLocalDate(first.time), formatLocalDate(last.time)] as const;
    return id === undefined ? [...days] : [...days, id];
  });
  return {
    title: capitalise(drift.title) + (drift.steps_only ? ', in steps only' : ''),
    status: trendStatusText(drift),
    summary: trendSummaryText(drift),
    unit: displayUnitOf(drift),
    dates: points.map(({ date }) => date),
    spans,
    values: points.map(({ value }) => value),
    sessions: points.map(({ sessions }) => sessions),
    isByPeriod: false,
    target: null,
    fitted: fitted && points.map((_, at) => levelAt(at)),
    marks,
  };
}
