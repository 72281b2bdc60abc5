import { mean } from 'simple-statistics';
import type { DriftWithPoints } from '../../../analysis/drift-points.ts';
import { SCALES } from '../../../analysis/units.ts';
import { valueText } from '../../../analysis/value-text.ts';
import { splitEvenly } from '../../../base/group.ts';
import { clamp } from '../../../base/numbers.ts';
import { type Page, type Text, withTone } from '../../../render/page.ts';

const ROWS = 7;
const LABEL_WIDTH = 6;
const MARGIN = 10;
/** The minimum y range, in multiples of `smallestEffect`, so that noise does not look like a large change. */
const MIN_RANGE = 4;

export const CHART_LEGEND = '● a session, or the mean of neighbours · ─ the fitted line · ▲ a step';

/** Plots the sessions from left to right, with the fitted line. */
export function drawChart(page: Page, { points, fitted, step, unit, n, status }: DriftWithPoints): void {
  if (!fitted) return;
  const { to, from, smallestEffect, isLog } = SCALES[unit];
  const width = page.terminal.columns - MARGIN - 1;
  const values = splitEvenly(points, width).map((part) => mean(part.map(({ value }) => to(value))));
  const [start, end] = [to(fitted[0]), to(fitted[1])];
  const [min, max] = [Math.min(...values, start, end), Math.max(...values, start, end)];
  const range = Math.max(max - min, MIN_RANGE * smallestEffect);
  const centred = (min + max - range) / 2;
  const low = isLog ? centred : clamp(centred, 0, Math.max(0, 1 - range));
  const high = isLog ? low + range : Math.min(1, low + range);
  const rowOf = (value: number): number => Math.round(((high - value) / (high - low)) * (ROWS - 1));
  const columnOf = (index: number, count: number): number => Math.round((index * (width - 1)) / (count - 1));

  const line = withTone(status === 'degrading' ? 'bad' : status === 'improving' ? 'good' : 'faint', '─');
  const grid = Array.from({ length: ROWS }, (_, row) =>
    Array.from(
      { length: width },
      (_, column): Text => (rowOf(start + ((end - start) * column) / (width - 1)) === row ? line : ' '),
    ),
  );
  for (const [at, value] of values.entries()) grid[rowOf(value)]?.splice(columnOf(at, values.length), 1, '●');
  for (const [row, cells] of grid.entries()) {
    const label = row % 3 === 0 ? valueText(from(high - ((high - low) * row) / (ROWS - 1)), unit) : '';
    page.line([withTone('faint', `  ${label.padStart(LABEL_WIDTH)} ${label ? '┤' : '│'}`), ...cells]);
  }
  const mark = step ? columnOf(step.session - 1, n) : -1;
  const axis = Array.from({ length: width }, (_, column) => (column === mark ? '▲' : '─')).join('');
  const [first = '', last = ''] = [points[0]?.date, points.at(-1)?.date];
  page.line([withTone('faint', `${'└'.padStart(MARGIN)}${axis}`)]);
  page.line([withTone('faint', ' '.repeat(MARGIN) + first + last.padStart(width - first.length))]);
}
