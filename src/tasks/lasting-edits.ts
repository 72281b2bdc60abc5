import { isCutInTheMiddle, withoutLineNumbers } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { lastPart } from '../base/path.ts';
import { linesNotIn } from '../session/file-edit.ts';
import type { CodeHistory, MadeEdit } from './code-state.ts';
import type { TaskStep } from './task.ts';

const LONGEST_LINE = 300;

/** One edit's lines, without those that later edits of the file took back. */
export interface LastingEdit extends MadeEdit {
  removed: string[];
  added: string[];
  /** All that it put in, also what was rewritten later. */
  written: string[];
}

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trim().slice(0, LONGEST_LINE) || []);
}

/** The file as the agent last read it, to tell what a rewrite of the whole file took out. */
function lastRead(path: string, reads: Map<string, TaskStep[]>, before: TaskStep): string {
  const read = reads.get(lastPart(path))?.findLast(({ line }) => line < before.line);
  return read && read.output.length >= read.outputLength ? withoutLineNumbers(read.output) : '';
}

function readsFile({ status, toolKind, invocations, changes }: TaskStep): boolean {
  const prints = invocations.length === 1 && /^(?:cat|sed|nl)$/.test(invocations[0]?.program ?? '');
  return status === 'ok' && (toolKind === 'read' || (prints && changes.length === 0));
}

export function lastingEdits({ kept }: CodeHistory, steps: TaskStep[]): LastingEdit[] {
  const reads = groupBy(steps.filter(readsFile), (step) =>
    lastPart(step.paths[0] ?? step.invocations[0]?.args.at(-1) ?? ''),
  );
  const later = new Map<string, { removed: Set<string>; added: Set<string> }>();
  return kept
    .toReversed()
    .map((made) => {
      const { path, mode, removed, added } = made.edit;
      const old = mode === 'write' && added !== '' && !isCutInTheMiddle(added) ? lastRead(path, reads, made.step) : '';
      const [out, put] = old === '' ? [removed, added] : [linesNotIn(old, added), linesNotIn(added, old)];
      const since = later.get(path) ?? { removed: new Set(), added: new Set() };
      later.set(path, since);
      const lasting = {
        ...made,
        written: linesOf(put),
        removed: linesOf(out).filter((line) => !since.added.has(line)),
        added: linesOf(put).filter((line) => !since.removed.has(line)),
      };
      for (const line of lasting.removed) since.removed.add(line);
      for (const line of lasting.added) since.added.add(line);
      return lasting;
    })
    .reverse();
}
