import { truncateMiddle } from '../base/excerpt.ts';
import type { FileEdit } from './session.ts';

const MAX_TEXT_LENGTH = 6000;

/** Duplicate lines are matched one for one. */
function linesNotIn(lines: string[], others: string[]): string {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines
    .filter((line) => {
      const left = counts.get(line);
      if (left) counts.set(line, left - 1);
      return !left && line !== '';
    })
    .join('\n');
}

/** The lines that are in only one of the two texts, ignoring indentation. */
export function changedLines(before: string, after: string): [removed: string, added: string] {
  const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trim());
  const [earlier, later] = [linesOf(before), linesOf(after)];
  return [linesNotIn(earlier, later), linesNotIn(later, earlier)];
}

export function createFileEdit(
  path: string,
  mode: FileEdit['mode'],
  before: string = '',
  after: string = '',
): FileEdit {
  if (before === '') return { path, mode, removed: '', added: truncateMiddle(after, MAX_TEXT_LENGTH) };
  const [removed, added] = changedLines(before, after);
  return {
    path,
    mode,
    removed: truncateMiddle(removed, MAX_TEXT_LENGTH),
    added: truncateMiddle(added, MAX_TEXT_LENGTH),
  };
}
