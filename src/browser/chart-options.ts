import uPlot from 'uplot';
import { maxValueOf, SCALES } from '../analysis/units.ts';
import { valueText } from '../analysis/value-text.ts';
import { clamp, knownValues, meanOfKnown, range } from '../base/numbers.ts';
import type { Chart } from '../render/page-data.ts';

const FONT = '11px system-ui, sans-serif';
/** The minimum y range, in multiples of `smallestEffect`, so that noise does not look like a large change. */
const MIN_RANGE = 6;
const MIN_POINTS_TO_SMOOTH = 20;
const MAX_SPARSE_SESSIONS = 2;

/** A canvas cannot use CSS variables, so the colour is looked up on each draw. */
function colour(name: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** A moving average, computed on the same scale as the trend test. */
function smoothed({ values, unit }: Chart): (number | null)[] {
  const { to, from } = SCALES[unit];
  const radius = Math.max(3, Math.round(values.length / 16));
  return values.map((_, at) => {
    const mean = meanOfKnown(knownValues(values.slice(Math.max(0, at - radius), at + radius + 1)).map(to));
    return mean === null || values.length < MIN_POINTS_TO_SMOOTH ? null : from(mean);
  });
}

function rangeOf({ values, target, unit }: Chart): [number, number] {
  const { to, from, smallestEffect } = SCALES[unit];
  const all = knownValues([...values, target]).map(to);
  const [min, max] = [Math.min(...all), Math.max(...all)];
  const margin = Math.max(0.08 * (max - min), (MIN_RANGE * smallestEffect - (max - min)) / 2);
  return [clamp(from(min - margin), 0, maxValueOf(unit)), clamp(from(max + margin), 0, maxValueOf(unit))];
}

/** By default uPlot draws nine grid lines for each power of ten, which is too many. */
function logarithmicTicks(chart: Chart): number[] {
  const [low, high] = rangeOf(chart);
  const multiples = high / low > 100 ? [1] : [1, 2, 5];
  const ticks = range(0, 9, 1).flatMap((power) => multiples.map((each) => each * 10 ** power));
  return ticks.filter((tick) => tick >= low && tick <= high);
}

function line(name: string, width: number, dash: number[] = []): uPlot.Series {
  return { stroke: colour(name), width, dash, points: { show: false } };
}

function dots(name: string, size: number): uPlot.Series.Points {
  return { show: true, size, width: 0, fill: colour(name) };
}

/** The line skips a period with only one or two sessions among busier periods, because its value is mostly noise. */
function isSparse({ sessions }: Chart, at: number): boolean {
  return (
    (sessions[at] ?? 0) <= MAX_SPARSE_SESSIONS && sessions.filter((count) => count > 2 * MAX_SPARSE_SESSIONS).length > 1
  );
}

export function hasSparsePeriods(chart: Chart): boolean {
  return chart.sessions.some((count, at) => count > 0 && isSparse(chart, at));
}

function layersOf(chart: Chart): [uPlot.Series, (number | null)[]][] {
  const { values, sessions, target, fitted } = chart;
  if (chart.isByPeriod) {
    const bars = {
      scale: 'sessions',
      fill: colour('track'),
      width: 0,
      paths: uPlot.paths.bars?.({ size: [0.6, 40] }),
      points: { show: false },
    };
    return [
      [bars, sessions],
      [line('muted', 1, [5, 4]), values.map(() => target)],
      [
        { ...line('accent', 2), points: dots('accent', 7), spanGaps: true },
        values.map((value, at) => (isSparse(chart, at) ? null : value)),
      ],
      [
        { paths: () => null, points: { ...dots('card', 7), width: 1.5, stroke: colour('accent') } },
        values.map((value, at) => (isSparse(chart, at) ? value : null)),
      ],
    ];
  }
  return [
    [{ paths: () => null, points: dots('dot', values.length > 100 ? 4 : 6) }, values],
    [line('accent', 2), smoothed(chart)],
    [line('ink', 1.5, [6, 4]), fitted ?? values.map(() => null)],
  ];
}

export function plotConfig(chart: Chart): {
  options: Omit<uPlot.Options, 'width' | 'height'>;
  data: uPlot.AlignedData;
} {
  const { dates, unit, sessions } = chart;
  const layers = layersOf(chart);
  const axis = {
    font: FONT,
    stroke: colour('muted'),
    ticks: { show: false },
    grid: { stroke: colour('line'), width: 1 },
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
        y: { distr: SCALES[unit].isLog ? 3 : 1, range: () => rangeOf(chart) },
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
          ...(SCALES[unit].isLog && {
            splits: () => logarithmicTicks(chart),
            filter: (_: uPlot, ticks: number[]) => ticks,
          }),
          values: (_, ticks) => ticks.map((value) => valueText(value, unit)),
        },
      ],
    },
  };
}
