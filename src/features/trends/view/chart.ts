import { mean } from 'simple-statistics';
import type { DriftWithPoints } from '../../../analysis/drift-points.ts';
import { displayUnitOf } from '../../../analysis/measures.ts';
import { UNIT_SCALES } from '../../../analysis/units.ts';
import { valueText } from '../../../analysis/value-text.ts';
import { splitEvenly } from '../../../base/group.ts';
import { clamp } from '../../../base/numbers.ts';
import { type StyledText, type TerminalPage, withTone } from '../../../render/page.ts';
import { trendLevelAt } from '../../../render/trend.ts';

const HEIGHT_IN_ROWS = 7;
const LABEL_WIDTH = 6;
const LEFT_MARGIN_COLUMNS = 10;
/** The minimum y range, in multiples of `smallestEffect`, so that noise does not look like a large change. */
const MIN_Y_RANGE_IN_EFFECTS = 4;

export const CHART_LEGEND = '● a session, or the mean of neighbours · ─ the trend · ▲ a step';

/** Plots the sessions from left to right, with the trend's level. */
export function drawChart(page: TerminalPage, trend: DriftWithPoints): void {
  const { points, fitted, step, unit, n, status } = trend;
  if (!fitted) return;
  const { to, from, smallestEffect, isLog } = UNIT_SCALES[unit];
  const width = page.terminal.columns - LEFT_MARGIN_COLUMNS - 1;
  const values = splitEvenly(points, width).map((part) => mean(part.map(({ value }) => to(value))));
  const levels = Array.from({ length: width }, (_, column) =>
    to(trendLevelAt(trend, Math.round((column * (n - 1)) / (width - 1))) ?? 0),
  );
  const [min, max] = [Math.min(...values, ...levels), Math.max(...values, ...levels)];
  const range = Math.max(max - min, MIN_Y_RANGE_IN_EFFECTS * smallestEffect);
  const centred = (min + max - range) / 2;
  const low = isLog ? centred : clamp(centred, 0, Math.max(0, 1 - range));
  const high = isLog ? low + range : Math.min(1, low + range);
  const rowOf = (value: number): number => Math.round(((high - value) / (high - low)) * (HEIGHT_IN_ROWS - 1));
  const columnOf = (index: number, count: number): number => Math.round((index * (width - 1)) / (count - 1));

  const line = withTone(status === 'degrading' ? 'bad' : status === 'improving' ? 'good' : 'faint', '─');
  const grid = Array.from({ length: HEIGHT_IN_ROWS }, (_, row) =>
    levels.map((level): StyledText => (rowOf(level) === row ? line : ' ')),
  );
  for (const [at, value] of values.entries()) grid[rowOf(value)]?.splice(columnOf(at, values.length), 1, '●');
  for (const [row, cells] of grid.entries()) {
    const label =
      row % 3 === 0 ? valueText(from(high - ((high - low) * row) / (HEIGHT_IN_ROWS - 1)), displayUnitOf(trend)) : '';
    page.line([withTone('faint', `  ${label.padStart(LABEL_WIDTH)} ${label ? '┤' : '│'}`), ...cells]);
  }
  const mark = step ? columnOf(step.session - 1, n) : -1;
  const axis = Array.from({ length: width }, (_, column) => (column === mark ? '▲' : '─')).join('');
  const [first = '', last = ''] = [points[0]?.date, points.at(-1)?.date];
  page.line([withTone('faint', `${'└'.padStart(LEFT_MARGIN_COLUMNS)}${axis}`)]);
  page.line([withTone('faint', ' '.repeat(LEFT_MARGIN_COLUMNS) + first + last.padStart(width - first.length))]);
}
