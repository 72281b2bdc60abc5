import { plural } from '../../../base/excerpt.ts';
import { type PageWriter, type StyledText, withTone } from '../../../render/page.ts';
import type { RepeatedCorrection } from '../../failures/index.ts';

export function correctionTitle({ title, id }: RepeatedCorrection): string {
  return title || `the correction with id ${id}`;
}

/** What the user keeps saying, each with its latest wording unless that only repeats the title. */
export function renderCorrections(page: PageWriter, corrections: RepeatedCorrection[]): void {
  if (corrections.length === 0) return;
  const wordsOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  page.heading('You keep saying');
  page.table(
    [{ align: 'right' }, { share: 1 }],
    corrections.flatMap((each): StyledText[][] => [
      [plural(each.count, 'time'), correctionTitle(each)],
      ...(each.quote === '' || wordsOf(each.quote) === wordsOf(each.title)
        ? []
        : [['', withTone('faint', `"${each.quote}"`)]]),
    ]),
  );
}
