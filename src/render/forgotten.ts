import { plural } from '../base/excerpt.ts';
import type { Forgotten } from '../pipeline/forget.ts';
import { shortId } from './figures.ts';
import type { Page } from './page.ts';

export function renderForgotten(
  page: Page,
  { session_id, forgotten, removed_files, removed_labels, also_in }: Forgotten,
): void {
  const id = shortId(session_id);
  if (!forgotten) {
    page.paragraph(`Session ${id} will be stored the next time it is scored.`, '');
    return;
  }
  const labels = removed_labels > 0 ? ` and ${plural(removed_labels, 'label')}` : '';
  page.paragraph(
    `Forgot session ${id}: removed ${plural(removed_files.length, 'metrics file')}${labels}, and scans will pass it over.`,
    '',
  );
  page.paragraph('Its transcript, and any copies made with --out, are untouched.', '');
  if (also_in.length > 0)
    page.paragraph(
      `Some of its tasks were copied into ${also_in.map(shortId).join(', ')}; forget those too to remove them.`,
      '',
    );
}
