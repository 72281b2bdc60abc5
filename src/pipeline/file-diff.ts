import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';

/** Empty where nothing changes. A file that is not there yet is null. */
export function diffOf(name: string, before: Buffer | null, after: Buffer): string {
  if (after.equals(before ?? Buffer.alloc(0))) return '';
  const [old, updated] = [before?.toString() ?? '', after.toString()];
  return createTwoFilesPatch(before ? `a/${name}` : '/dev/null', `b/${name}`, old, updated, undefined, undefined, {
    context: 2,
    headerOptions: FILE_HEADERS_ONLY,
  });
}
