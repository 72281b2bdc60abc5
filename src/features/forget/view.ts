import { shortenDigest } from '../../base/digest.ts';
import { plural } from '../../base/excerpt.ts';
import { shortId } from '../../render/figures.ts';
import type { TerminalPage } from '../../render/page.ts';
import type { ForgetEntryResult } from './forget-failures.ts';
import type { ForgetSessionResult } from './index.ts';

export function renderForgottenEntry(page: TerminalPage, { entry_id, forgotten }: ForgetEntryResult): void {
  const id = shortenDigest(entry_id);
  page.paragraph(
    forgotten
      ? `Forgot entry ${id}; scans and imports will skip it. Its session keeps its scores and steps.`
      : `Entry ${id} will be stored again if a session or an import has it.`,
    '',
  );
}

export function renderForgottenSession(page: TerminalPage, result: ForgetSessionResult): void {
  const { session_id, forgotten, removed_files, removed_labels, removed_entries, also_in } = result;
  const id = shortId(session_id);
  if (!forgotten) {
    page.paragraph(`Session ${id} will be stored the next time it is scored.`, '');
    return;
  }
  const labels = removed_labels > 0 ? ` and ${plural(removed_labels, 'label')}` : '';
  page.paragraph(
    `Forgot session ${id}: removed ${plural(removed_files.length, 'metrics file')}${labels}, and scans will skip it.`,
    '',
  );
  if (removed_entries > 0)
    page.paragraph(`Removed ${plural(removed_entries, 'entry')} from the recorded failures.`, '');
  page.paragraph('Its transcript is untouched. It is removed from an --out folder when that is next written.', '');
  if (also_in.length > 0)
    page.paragraph(
      `Its text was also removed from ${also_in.map(shortId).join(', ')}, which repeated some of its tasks.`,
      '',
    );
}
