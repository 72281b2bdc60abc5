import { countKnown } from '../../../analysis/shipped.ts';
import { percentText, spendText, tokenCountText, UNKNOWN_VALUE_TEXT } from '../../../analysis/value-text.ts';
import type { WindowCounts } from '../../../analysis/window-counts.ts';
import { plural, withCommas } from '../../../base/excerpt.ts';
import { fitnessText } from '../../../render/figures.ts';
import { type PageWriter, rawText, rightAlignedColumn, type StyledText } from '../../../render/page.ts';
import { ratingAverageText } from '../../failures/view.ts';
import type { HealthCounts } from '../compute/health.ts';
import type { HealthReport } from '../report.ts';

/** A figure, and the words after it, such as what it is out of. */
type Count = [value: StyledText, outOf?: string];

function countTasks(count: number, of: number): Count {
  return of === 0 ? [UNKNOWN_VALUE_TEXT] : [withCommas(count), `of ${plural(of, 'task')}`];
}

function countSteps({ steps, steps_worked }: WindowCounts): Count {
  if (steps === 0) return [UNKNOWN_VALUE_TEXT];
  // One failure in many calls must not read as "100%".
  const share = steps_worked < steps ? Math.min(0.99, steps_worked / steps) : 1;
  return [percentText(share), `of ${withCommas(steps)}`];
}

function countTokens({ avg_tokens, tokens_are_lower_bound }: WindowCounts): Count {
  return [tokenCountText(avg_tokens), tokens_are_lower_bound && avg_tokens !== null ? 'or more' : undefined];
}

export function countText([value, outOf]: Count): StyledText {
  return outOf === undefined ? value : `${rawText(value)} ${outOf}`;
}

export interface CountRow {
  id: 'fitness' | 'pushback' | 'failed' | 'unchecked' | 'steps' | 'tokens' | 'spend' | 'shipped';
  title: string;
  count(counts: HealthCounts): Count;
}

/** The figures that the terminal and the page give for a window. */
export function countRows(target: number): CountRow[] {
  return [
    { id: 'fitness', title: 'Fitness score, 0 to 1', count: ({ avg_fitness }) => [fitnessText(avg_fitness, target)] },
    { id: 'pushback', title: 'You pushed back', count: (each) => countTasks(each.tasks_with_pushback, each.tasks) },
    { id: 'failed', title: 'Ended in failure', count: (each) => countTasks(each.tasks_failed, each.tasks) },
    {
      id: 'unchecked',
      title: 'Edits it left unchecked',
      count: (each) => countTasks(each.tasks_unchecked, each.tasks_with_edits),
    },
    { id: 'steps', title: 'Tool calls that worked', count: countSteps },
    { id: 'tokens', title: 'Tokens per task', count: countTokens },
    { id: 'spend', title: 'Spend at API prices', count: ({ spend }) => [spendText(spend)] },
    {
      id: 'shipped',
      title: 'Shipped, where git knows',
      count: ({ shipped: { tasks } }) => countTasks(tasks.merged, countKnown(tasks)),
    },
  ];
}

/** This window beside the one before. A row that neither window's logs can fill is left out. */
export function renderCounts(page: PageWriter, { counts, window, target, ratings }: HealthReport): void {
  const windows = counts.previous ? [counts.current, counts.previous] : [counts.current];
  const titles =
    window.days === 1 ? ['This day', 'The day before'] : [`These ${window.days} days`, `The ${window.days} before`];
  const rows = [
    ['Sessions', ...windows.map(({ sessions }) => withCommas(sessions))],
    ...countRows(target).map(({ title, count }) => [title, ...windows.map(count).map(countText)]),
    ['Your rating, out of 10', ...[ratings.current, ratings.previous].slice(0, windows.length).map(ratingAverageText)],
  ];
  page.gap();
  page.table(
    [{ name: 'Measure' }, ...titles.slice(0, windows.length).map(rightAlignedColumn)],
    rows.filter(([, ...cells]) => cells.some((cell) => cell !== UNKNOWN_VALUE_TEXT)),
  );
}
