import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { redactPatterns } from '../redaction/patterns.ts';

/** For showing, so with secrets redacted. Empty where nothing changes. A file that is not there yet is null. */
export function redactedDiff(name: string, before: string | null, after: string): string {
  if (after === (before ?? '')) return '';
  const oldName = before === null ? '/dev/null' : `a/${name}`;
  const patch = createTwoFilesPatch(oldName, `b/${name}`, before ?? '', after, undefined, undefined, {
    context: 2,
    headerOptions: FILE_HEADERS_ONLY,
  });
  return redactPatterns(patch);
}
