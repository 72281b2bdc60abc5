import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { redactSecrets } from '../redaction/patterns.ts';

/** A unified diff for display, with secrets redacted. Empty if nothing changes. `before` is null for a new file. */
export function redactedDiff(name: string, before: string | null, after: string): string {
  if (after === (before ?? '')) return '';
  const oldName = before === null ? '/dev/null' : `a/${name}`;
  const patch = createTwoFilesPatch(oldName, `b/${name}`, before ?? '', after, undefined, undefined, {
    context: 2,
    headerOptions: FILE_HEADERS_ONLY,
  });
  return redactSecrets(patch);
}
