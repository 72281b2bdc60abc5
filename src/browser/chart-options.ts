import uPlot from 'uplot';
import { maxValueForUnit, UNIT_SCALES } from '../analysis/units.ts';
import { valueText } from '../analysis/value-text.ts';
import { clamp, inclusiveRange, knownValues, meanOfKnown } from '../base/numbers.ts';
import type { TrendChart } from '../render/page-data.ts';

const AXIS_FONT = '11px system-ui, sans-serif';
/** The minimum y range, in multiples of `smallestEffect`, so that noise does not look like a large change. */
const MIN_Y_RANGE_IN_EFFECTS = 6;
const MIN_POINTS_TO_SMOOTH = 20;
const SPARSE_PERIOD_MAX_SESSIONS = 2;

/** A canvas cannot use CSS variables, so the colour is looked up on each draw. */
function cssColourGetter(name: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** A moving average, computed on the same scale as the trend test. */
function movingAverage({ values, unit }: TrendChart): (number | null)[] {
  const { to, from } = UNIT_SCALES[unit];
  const radius = Math.max(3, Math.round(values.length / 16));
  return values.map((_, at) => {
    const mean = meanOfKnown(knownValues(values.slice(Math.max(0, at - radius), at + radius + 1)).map(to));
    return mean === null || values.length < MIN_POINTS_TO_SMOOTH ? null : from(mean);
  });
}

function yAxisRange({ values, target, unit }: TrendChart): [number, number] {
  const { to, from, smallestEffect } = UNIT_SCALES[unit];
  const all = knownValues([...values, target]).map(to);
  const [min, max] = [Math.min(...all), Math.max(...all)];
  const margin = Math.max(0.08 * (max - min), (MIN_Y_RANGE_IN_EFFECTS * smallestEffect - (max - min)) / 2);
  return [clamp(from(min - margin), 0, maxValueForUnit(unit)), clamp(from(max + margin), 0, maxValueForUnit(unit))];
}

/** The ticks of a log axis. By default uPlot draws nine for each power of ten, which is too many. */
function logarithmicTicks(chart: TrendChart): number[] {
  const [low, high] = yAxisRange(chart);
  const multiples = high / low > 100 ? [1] : [1, 2, 5];
  const ticks = inclusiveRange(0, 9, 1).flatMap((power) => multiples.map((each) => each * 10 ** power));
  return ticks.filter((tick) => tick >= low && tick <= high);
}

function lineSeriesStyle(name: string, width: number, dash: number[] = []): uPlot.Series {
  return { stroke: cssColourGetter(name), width, dash, points: { show: false } };
}

function dotStyle(name: string, size: number): uPlot.Series.Points {
  return { show: true, size, width: 0, fill: cssColourGetter(name) };
}

/** The line skips a period with only one or two sessions among busier periods, because its value is mostly noise. */
function isSparsePeriod({ sessions }: TrendChart, at: number): boolean {
  return (
    (sessions[at] ?? 0) <= SPARSE_PERIOD_MAX_SESSIONS &&
    sessions.filter((count) => count > 2 * SPARSE_PERIOD_MAX_SESSIONS).length > 1
  );
}

export function hasSparsePeriods(chart: TrendChart): boolean {
  return chart.sessions.some((count, at) => count > 0 && isSparsePeriod(chart, at));
}

function buildPlotSeries(chart: TrendChart): [uPlot.Series, (number | null)[]][] {
  const { values, sessions, target, fitted } = chart;
  if (chart.isByPeriod) {
    const bars = {
      scale: 'sessions',
      fill: cssColourGetter('track'),
      width: 0,
      paths: uPlot.paths.bars?.({ size: [0.6, 40] }),
      points: { show: false },
    };
    return [
      [bars, sessions],
      [lineSeriesStyle('muted', 1, [5, 4]), values.map(() => target)],
      [
        { ...lineSeriesStyle('accent', 2), points: dotStyle('accent', 7), spanGaps: true },
        values.map((value, at) => (isSparsePeriod(chart, at) ? null : value)),
      ],
      [
        { paths: () => null, points: { ...dotStyle('card', 7), width: 1.5, stroke: cssColourGetter('accent') } },
        values.map((value, at) => (isSparsePeriod(chart, at) ? value : null)),
      ],
    ];
  }
  return [
    [{ paths: () => null, points: dotStyle('dot', values.length > 100 ? 4 : 6) }, values],
    [lineSeriesStyle('accent', 2), movingAverage(chart)],
    [lineSeriesStyle('ink', 1.5, [6, 4]), fitted ?? values.map(() => null)],
  ];
}

export function buildPlotConfig(chart: TrendChart): {
  options: Omit<uPlot.Options, 'width' | 'height'>;
  data: uPlot.AlignedData;
} {
  const { dates, unit, sessions } = chart;
  const layers = buildPlotSeries(chart);
  const axis = {
    font: AXIS_FONT,
    stroke: cssColourGetter('muted'),
    ticks: { show: false },
    grid: { stroke: cssColourGetter('line'), width: 1 },
  };
  return {
    data: [[...dates.keys()], ...layers.map(([, values]) => values)],
    options: {
      padding: [22, 30, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
      series: [{}, ...layers.map(([series]) => series)],
      scales: {
        x: { time: false, range: () => [-0.5, dates.length - 0.5] },
        y: { distr: UNIT_SCALES[unit].isLog ? 3 : 1, range: () => yAxisRange(chart) },
        sessions: { range: () => [0, 3.5 * Math.max(...sessions)] },
      },
      axes: [
        {
          ...axis,
          size: 30,
          gap: 8,
          space: 84,
          grid: { show: false },
          incrs: [1, 2, 3, 4, 5, 10, 20, 25, 50, 100, 150, 200, 250, 500],
          values: (_, indexes) => indexes.map((at) => dates[at] ?? ''),
        },
        {
          ...axis,
          size: 44,
          ...(UNIT_SCALES[unit].isLog && {
            splits: () => logarithmicTicks(chart),
            filter: (_: uPlot, ticks: number[]) => ticks,
          }),
          values: (_, ticks) => ticks.map((value) => valueText(value, unit)),
        },
      ],
    },
  };
}
