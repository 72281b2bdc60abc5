import { tokenCountText, UNKNOWN_VALUE_TEXT } from '../../../analysis/value-text.ts';
import { shortenDigest } from '../../../base/digest.ts';
import { plural } from '../../../base/excerpt.ts';
import { formatDecimal, shortId } from '../../../render/figures.ts';
import { type TerminalPage, withTone } from '../../../render/page.ts';
import { renderFootnotes, sentenceWithCommand } from '../../../render/sections.ts';
import type { AssignResult, UngroupedEntries } from '../assignments.ts';
import type { RatingAverage, RatingAverages } from '../compute/ratings.ts';
import type { ModelGroupingCounts } from '../group-by-model.ts';
import type { RatingResult } from '../journal.ts';
import type { ImportResult, SyncResult } from '../transfer.ts';
import { renderEntry } from './patterns.ts';

export function ratingAverageText({ average, count }: RatingAverage): string {
  return count === 0 ? UNKNOWN_VALUE_TEXT : `${formatDecimal(average, 1)} (${plural(count, 'rating')})`;
}

export function recentRatingsText({ day, week, month }: RatingAverages): string {
  return `last day ${ratingAverageText(day)}, last 7 days ${ratingAverageText(week)}, last 30 days ${ratingAverageText(month)}.`;
}

export function renderRatingResult(page: TerminalPage, { rating, is_failure, averages }: RatingResult): void {
  const what = rating.session_id === null ? '' : ` session ${shortId(rating.session_id)}`;
  const entry = is_failure ? ', and recorded that as a failure' : '';
  page.paragraph(
    [`Rated${what} ${rating.value} of 10${entry}. `, withTone('faint', `(${shortenDigest(rating.id)})`)],
    '',
  );
  page.paragraph(`Your ratings: ${recentRatingsText(averages)}`, '');
}

export function renderUngrouped(
  page: TerminalPage,
  { entries, total_entries, patterns, notes }: UngroupedEntries,
): void {
  page.heading(
    'Ungrouped',
    entries.length < total_entries
      ? `· the newest ${entries.length} of ${plural(total_entries, 'entry')}`
      : `· ${plural(total_entries, 'entry')}`,
  );
  for (const entry of entries) renderEntry(page, entry);
  if (entries.length === 0) return;
  page.heading('Patterns to assign them to');
  page.table(
    [{}, { share: 1 }],
    patterns.map(({ id, title }) => [id, title]),
  );
  renderFootnotes(page, [...notes, 'How to assign them: obs failures skill']);
}

export function renderAssignResult(page: TerminalPage, { assigned, without_lesson, new_patterns }: AssignResult): void {
  page.paragraph(`Assigned ${plural(assigned, 'entry')}; ${without_lesson} had no lesson.`, '');
  for (const { id, title } of new_patterns) page.paragraph(title, `  ${id}  `);
}

export function renderModelGrouping(
  page: TerminalPage,
  { assigned, without_lesson, unanswered }: ModelGroupingCounts,
  model: string,
): void {
  const rest = unanswered > 0 ? `, and gave no usable answer for ${unanswered}` : '';
  page.paragraph(
    sentenceWithCommand(
      `${model} found a lesson in ${plural(assigned, 'entry')} and none in ${without_lesson}${rest}. To undo that: obs failures assign --undo`,
    ),
    '',
  );
}

export function renderImportResult(page: TerminalPage, imported: ImportResult): void {
  const { new_entries, known_entries, forgotten_entries, new_decisions, new_ratings } = imported;
  const forgotten =
    forgotten_entries > 0 ? ` Left out ${plural(forgotten_entries, 'entry')} that you had forgotten here.` : '';
  page.paragraph(
    `Imported ${plural(new_entries, 'entry')}, ${plural(new_decisions, 'decision')} and ${plural(new_ratings, 'rating')}. Already here: ${plural(known_entries, 'entry')}.${forgotten}`,
    '',
  );
}

export function renderSyncResult(page: TerminalPage, { url, entries, bytes, sent }: SyncResult): void {
  page.paragraph(
    `${sent ? 'Sent' : 'Would send'} ${plural(entries, 'entry')} (${tokenCountText(bytes)} bytes) to ${url}`,
    '',
  );
}
