import { percentText } from '../../../analysis/value-text.ts';
import { plural, withCommas } from '../../../base/excerpt.ts';
import { formatDecimal, shortId } from '../../../render/figures.ts';
import { rightAlignedColumn, type TerminalPage, withTone } from '../../../render/page.ts';
import { renderFootnotes } from '../../../render/sections.ts';
import type { CategoryBalance } from '../compute/plateau.ts';
import type { NextCategoryResult } from '../next.ts';
import type { TagResult } from '../tag.ts';

const CATEGORY_SOURCE_TEXTS = { tag: 'a tag', judge: 'the grading model', trace: 'the log' };

export function neglectedCategoriesText({ neglected, shares }: CategoryBalance): string {
  const lastOf = (name: string): string => shares.find(({ category }) => category === name)?.last_worked ?? 'none seen';
  const named = neglected.map((name) => `${name} (${lastOf(name).replace(/^\d/, 'last $&')})`);
  return named.length > 0 ? ` Neglected: ${named.join(', ')}.` : '';
}

export function plateauText(plateau: CategoryBalance): string {
  const { category, shares, sessions, threshold } = plateau;
  const count = shares.find((each) => each.category === category)?.sessions;
  return `${category} was ${count} of the last ${sessions} sessions, over the threshold of ${percentText(threshold)}`;
}

export function renderNextCategory(page: TerminalPage, next: NextCategoryResult): void {
  const { category, posteriors, plateau, seed, half_life_days, categorised_by, total_sessions } = next;
  page.paragraph(['Next: ', withTone('strong', category)], '');
  if (plateau.category !== null)
    page.paragraph(
      `Too much of one kind: ${plateauText(plateau)}, so it is left out.${neglectedCategoriesText(plateau)}`,
      '',
    );
  page.table(
    [
      { title: 'Category', share: 1 },
      ...['Sessions', 'Reward'].map(rightAlignedColumn),
      rightAlignedColumn('Expected'),
      { title: 'Likely range' },
      rightAlignedColumn('Draw'),
      {},
    ],
    posteriors.map((each) => [
      each.category,
      withCommas(each.sessions),
      formatDecimal(each.mean_reward),
      formatDecimal(each.mean),
      each.interval.map((end) => formatDecimal(end)).join('–'),
      formatDecimal(each.draw, 3),
      each.category === category ? 'pick' : each.category === plateau.category ? 'out' : '',
    ]),
  );
  const sources = (['tag', 'judge', 'trace'] as const).flatMap((from) =>
    categorised_by[from] > 0 ? `${CATEGORY_SOURCE_TEXTS[from]} for ${withCommas(categorised_by[from])}` : [],
  );
  const basis =
    total_sessions === 0
      ? 'No sessions yet, so every category has the same chance.'
      : sources.length > 0 && `Categories come from ${sources.join(', ')}.`;
  const decay =
    half_life_days === null
      ? 'Old sessions count in full'
      : `A session counts half after ${plural(half_life_days, 'day')}`;
  renderFootnotes(page, [
    `Each category draws a likely reward at random, and the highest is picked. ${decay}; seed ${seed}.`,
    ...(basis ? [basis] : []),
    ...next.notes,
  ]);
}

export function renderTagResult(page: TerminalPage, { session_id, category, is_new, is_stored }: TagResult): void {
  const id = shortId(session_id);
  if (category === null) page.paragraph(`Session ${id} has no tag now.`, '');
  else
    page.paragraph(
      `Tagged ${id} as ${category}${is_new ? ', a new category' : ''}.${is_stored ? '' : ' It counts once the session is scored.'}`,
      '',
    );
}
