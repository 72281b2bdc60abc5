import { getOrCompute } from '../base/once.ts';
import { hashFileName, hashLine, isDistinctive, normaliseLine } from './hashes.ts';

export interface FilePatch {
  added: Set<number>;
  removed: Set<number>;
  isNew: boolean;
  isDeleted: boolean;
}

/** A commit's changes as line hashes. Lines that only moved within a file are left out. */
export interface Patch {
  /** By the hash of the file's name. */
  files: Map<string, FilePatch>;
  /** The files, insertions and deletions, as git counts them. */
  stat: [number, number, number];
}

export type Side = 'added' | 'removed';
export type PatchLine = [file: string, hash: number];

/** Enough to judge a share, and it keeps the comparison of large commits quick. */
const MAX_COMPARED_LINES = 200;

function nameInHeader(header: string): string {
  // Git quotes a name that has control characters or quotes.
  return header.slice(header.lastIndexOf('/') + 1).replace(/"$/, '');
}

/** Parses a unified diff in git's format. */
export function parsePatch(diff: string): Patch {
  const patch: Patch = { files: new Map(), stat: [0, 0, 0] };
  const newFile = (): FilePatch => ({ added: new Set(), removed: new Set(), isNew: false, isDeleted: false });
  let [file, isInHunk] = [newFile(), false];
  for (const line of diff.split('\n')) {
    if (line.startsWith('diff --git ')) {
      file = getOrCompute(patch.files, hashFileName(nameInHeader(line)), newFile);
      isInHunk = false;
      patch.stat[0]++;
    } else if (!isInHunk) {
      file.isNew ||= line.startsWith('new file');
      file.isDeleted ||= line.startsWith('deleted file');
      isInHunk = line.startsWith('@@');
    } else if (line[0] === '+' || line[0] === '-') {
      patch.stat[line[0] === '+' ? 1 : 2]++;
      const normalised = normaliseLine(line.slice(1));
      if (normalised !== null) (line[0] === '+' ? file.added : file.removed).add(hashLine(normalised));
    }
  }
  for (const { added, removed } of patch.files.values())
    for (const hash of added) if (removed.delete(hash)) added.delete(hash);
  return patch;
}

/** An even sample of one side's lines. It has only the distinctive ones, if there are any. */
export function linesOf(patch: Patch, side: Side): PatchLine[] {
  const all = [...patch.files].flatMap(([file, each]) => Array.from(each[side], (hash): PatchLine => [file, hash]));
  const distinctive = all.filter(([, hash]) => isDistinctive(hash));
  const lines = distinctive.length > 0 ? distinctive : all;
  const stride = Math.ceil(lines.length / MAX_COMPARED_LINES);
  return lines.filter((_, at) => at % stride === 0);
}

export function hasLine(patch: Patch | undefined, side: Side, [file, hash]: PatchLine): boolean {
  return patch?.files.get(file)?.[side].has(hash) === true;
}

export function oppositeOf(side: Side): Side {
  return side === 'added' ? 'removed' : 'added';
}
