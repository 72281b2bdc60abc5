import { truncateMiddle } from '../base/excerpt.ts';
import type { FileEdit } from './session.ts';

const MAX_TEXT_LENGTH = 6000;

/** The lines of `text` that are not in `other`, ignoring indentation. Duplicate lines are matched one for one. */
export function linesNotIn(text: string, other: string): string {
  const counts = new Map<string, number>();
  for (const line of other.split('\n')) counts.set(line.trim(), (counts.get(line.trim()) ?? 0) + 1);
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => {
      const left = counts.get(line) ?? 0;
      counts.set(line, left - 1);
      return left <= 0 && line !== '';
    })
    .join('\n');
}

export function createFileEdit(
  path: string,
  mode: FileEdit['mode'],
  before: string = '',
  after: string = '',
): FileEdit {
  if (before === '') return { path, mode, removed: '', added: truncateMiddle(after, MAX_TEXT_LENGTH) };
  const [removed, added] = [linesNotIn(before, after), linesNotIn(after, before)];
  return {
    path,
    mode,
    removed: truncateMiddle(removed, MAX_TEXT_LENGTH),
    added: truncateMiddle(added, MAX_TEXT_LENGTH),
  };
}
