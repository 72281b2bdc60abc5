import { isMiddleTruncated, withoutLineNumbers } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { lastPathSegment } from '../base/path.ts';
import { changedLines } from '../session/file-edit.ts';
import type { TrackedEdit } from './code-state.ts';
import type { TaskStep } from './task.ts';

const MAX_LINE_LENGTH = 300;

/** An edit's lines, excluding those that later edits of the same file reverted. */
export interface NetEdit extends TrackedEdit {
  removed: string[];
  added: string[];
  /** Every line that the edit added, including lines that were rewritten later. */
  written: string[];
}

function trimmedNonEmptyLines(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim().slice(0, MAX_LINE_LENGTH))
    .filter(Boolean);
}

/** The file's content when the agent last read it, used to work out what a full rewrite removed. */
function lastReadContent(path: string, reads: Map<string, TaskStep[]>, before: TaskStep): string {
  const read = reads.get(lastPathSegment(path))?.findLast(({ line }) => line < before.line);
  return read && read.output.length >= read.outputLength ? withoutLineNumbers(read.output) : '';
}

function readsFile({ status, toolKind, invocations, changes }: TaskStep): boolean {
  const prints = invocations.length === 1 && /^(?:cat|sed|nl)$/.test(invocations[0]?.program ?? '');
  return status === 'ok' && (toolKind === 'read' || (prints && changes.length === 0));
}

export function computeNetEdits(kept: TrackedEdit[], steps: TaskStep[]): NetEdit[] {
  const reads = groupBy(steps.filter(readsFile), (step) =>
    lastPathSegment(step.paths[0] ?? step.invocations[0]?.args.at(-1) ?? ''),
  );
  const later = new Map<string, { removed: Set<string>; added: Set<string> }>();
  return kept
    .toReversed()
    .map((tracked) => {
      const { path, mode, removed, added } = tracked.edit;
      const old =
        mode === 'write' && added !== '' && !isMiddleTruncated(added) ? lastReadContent(path, reads, tracked.step) : '';
      const [removedText, addedText] = old === '' ? [removed, added] : changedLines(old, added);
      const since = later.get(path) ?? { removed: new Set(), added: new Set() };
      later.set(path, since);
      const written = trimmedNonEmptyLines(addedText);
      const netEdit = {
        ...tracked,
        written,
        removed: trimmedNonEmptyLines(removedText).filter((line) => !since.added.has(line)),
        added: written.filter((line) => !since.removed.has(line)),
      };
      for (const line of netEdit.removed) since.removed.add(line);
      for (const line of netEdit.added) since.added.add(line);
      return netEdit;
    })
    .reverse();
}
