import { percentText, tokenCountText, UNKNOWN_VALUE_TEXT } from '../../../analysis/value-text.ts';
import type { WindowCounts } from '../../../analysis/window-counts.ts';
import { formatCountOutOf, withCommas } from '../../../base/excerpt.ts';
import { fitnessText } from '../../../render/figures.ts';
import { type PageWriter, rightAlignedColumn, type StyledText } from '../../../render/page.ts';
import { ratingAverageText } from '../../failures/view.ts';
import type { HealthReport } from '../report.ts';

function tasksText(count: number, of: number): string {
  return of === 0 ? UNKNOWN_VALUE_TEXT : formatCountOutOf(count, of);
}

function stepsText({ steps, steps_worked }: WindowCounts): string {
  if (steps === 0) return UNKNOWN_VALUE_TEXT;
  // One failure in many calls must not read as "100%".
  const share = steps_worked < steps ? Math.min(0.99, steps_worked / steps) : 1;
  return `${percentText(share)} of ${withCommas(steps)}`;
}

function tokensText({ avg_tokens, tokens_are_lower_bound }: WindowCounts): string {
  return `${tokens_are_lower_bound && avg_tokens !== null ? '≥' : ''}${tokenCountText(avg_tokens)}`;
}

/** The figures that the terminal and the page give for a window. */
export function countRows(target: number): { title: string; cell(counts: WindowCounts): StyledText }[] {
  return [
    { title: 'Fitness, a score from 0 to 1', cell: ({ avg_fitness }) => fitnessText(avg_fitness, target) },
    { title: 'Tasks where you pushed back', cell: (each) => tasksText(each.tasks_with_pushback, each.tasks) },
    { title: 'Tasks that failed', cell: (each) => tasksText(each.tasks_failed, each.tasks) },
    { title: 'Edits left unchecked', cell: (each) => tasksText(each.tasks_unchecked, each.tasks_with_edits) },
    { title: 'Tool calls that worked', cell: stepsText },
    { title: 'Tokens per task', cell: tokensText },
  ];
}

/** This window beside the one before. A row that neither window's logs can fill is left out. */
export function renderCounts(page: PageWriter, { counts, window, target, ratings }: HealthReport): void {
  const windows = counts.previous ? [counts.current, counts.previous] : [counts.current];
  const titles =
    window.days === 1 ? ['This day', 'The day before'] : [`These ${window.days} days`, `The ${window.days} before`];
  const rows = [
    ['Sessions', ...windows.map(({ sessions }) => withCommas(sessions))],
    ...countRows(target).map(({ title, cell }) => [title, ...windows.map(cell)]),
    ['Your rating, out of 10', ...[ratings.current, ratings.previous].slice(0, windows.length).map(ratingAverageText)],
  ];
  page.gap();
  page.table(
    [{ name: 'Measure' }, ...titles.slice(0, windows.length).map(rightAlignedColumn)],
    rows.filter(([, ...cells]) => cells.some((cell) => cell !== UNKNOWN_VALUE_TEXT)),
  );
}
