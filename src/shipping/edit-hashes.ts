import { getOrCompute } from '../base/once.ts';
import { redactSecrets } from '../redaction/patterns.ts';
import { UNKNOWN_FILE_PATH } from '../tasks/changes.ts';
import type { Edit, TaskStep } from '../tasks/task.ts';
import type { EditHashes } from './evidence.ts';
import { hashFileName, hashLine, normaliseLine } from './hashes.ts';

const MAX_FILES = 12;
const MAX_LINES = 6;
const MAX_LINE_LENGTH = 500;

/** The net effect of a turn's edits on one file. The maps go from a normalised line to its text. */
interface FileChange {
  mode: Edit['mode'];
  /** The file did not exist before the turn. */
  isNew: boolean;
  added: Map<string, string>;
  removed: Map<string, string>;
  time: number | null;
}

/** Adds lines to one side, unless they cancel lines of the other. */
function applyLines(text: string, side: Map<string, string>, opposite: Map<string, string>): void {
  for (const line of text.split('\n')) {
    const normalised = line.length > MAX_LINE_LENGTH ? null : normaliseLine(line);
    if (normalised !== null && !opposite.delete(normalised)) side.set(normalised, line);
  }
}

function applyEdit(change: FileChange, { mode, removed, added }: Edit): void {
  if (mode !== 'update') {
    change.mode = mode;
    change.added.clear();
    change.removed.clear();
  }
  applyLines(removed, change.removed, change.added);
  applyLines(added, change.added, change.removed);
}

/** The longest lines are the least likely to be in someone else's commit. One with a secret is never hashed. */
function sampleLines(lines: Map<string, string>): string {
  return [...lines]
    .sort(([a], [b]) => b.length - a.length)
    .slice(0, MAX_LINES)
    .filter(([, text]) => redactSecrets(text) === text)
    .map(([normalised]) => hashLine(normalised).toString(16))
    .join(' ');
}

function toEditHashes([path, { mode, isNew, added, removed, time }]: [string, FileChange]): EditHashes[] {
  const common = { file: hashFileName(path), ...(time !== null && { at: Math.floor(time / 1000) }) };
  if (mode === 'delete') return isNew ? [] : [{ ...common, mode, lines: '' }];
  // Another change of the same lines removes them too, so removed lines count only if nothing was added.
  const lines = sampleLines(added.size > 0 ? added : removed);
  if (lines === '') return [];
  return [{ ...common, mode: added.size === 0 ? 'remove' : mode === 'write' ? mode : 'add', lines }];
}

/** Samples of a turn's edits, for the files that it changed most. */
export function hashEdits(steps: TaskStep[]): EditHashes[] {
  const files = new Map<string, FileChange>();
  for (const { actions, time } of steps) {
    for (const edit of actions) {
      if (edit.type !== 'edit' || edit.path === UNKNOWN_FILE_PATH) continue;
      const isNew = edit.isOwnFile && edit.mode !== 'delete';
      const first = (): FileChange => ({ mode: edit.mode, isNew, added: new Map(), removed: new Map(), time });
      applyEdit(getOrCompute(files, edit.path, first), edit);
    }
  }
  const sizeOf = ([, { added, removed }]: [string, FileChange]): number => added.size + removed.size;
  return [...files]
    .sort((a, b) => sizeOf(b) - sizeOf(a))
    .slice(0, MAX_FILES)
    .flatMap(toEditHashes);
}
