import { createFileEdit } from './file-edit.ts';
import type { FileEdit } from './session.ts';

export interface Hunk {
  before: string;
  after: string;
}

const PATCHED_PATH_REGEX = /^(?:\*\*\* (?:(?:Update|Add|Delete) File|Move to): |\+\+\+ b\/)(.+)$/gm;

const FILE_HEADER_REGEX = /^(?:\*\*\* (Update|Add|Delete) File: (.+)|--- (\S+).*\n\+\+\+ (\S+).*)$/gm;
const EDIT_MODE_BY_VERB: Record<string, FileEdit['mode']> = { Update: 'update', Add: 'create', Delete: 'delete' };

/** Reads Codex's patches and unified diffs. */
export function parsePatchEdits(patch: string): FileEdit[] {
  const headers = [...patch.matchAll(FILE_HEADER_REGEX)];
  return headers.flatMap(({ 1: verb = '', 2: named, 3: from = '', 4: to = '', index }, at) => {
    const section = patch.slice(index, headers[at + 1]?.index);
    const path = named ?? (to === '/dev/null' ? from : to).replace(/^[ab]\//, '');
    const mode =
      EDIT_MODE_BY_VERB[verb] ?? (to === '/dev/null' ? 'delete' : from === '/dev/null' ? 'create' : 'update');
    const hunks = parseHunks(section);
    const movedTo = /^\*\*\* Move to: (.+)$/m.exec(section)?.[1];
    const edit = createFileEdit(movedTo ?? path, mode, joinHunks(hunks, 'before'), joinHunks(hunks, 'after'));
    return movedTo ? [createFileEdit(path, 'delete'), edit] : [edit];
  });
}

export function joinHunks(hunks: Hunk[], side: keyof Hunk): string {
  return hunks.map((hunk) => hunk[side]).join('\n');
}

export function pathsInPatch(patch: string): string[] {
  return [...patch.matchAll(PATCHED_PATH_REGEX)].map((match) => match[1] ?? '');
}

/** The text that each hunk removes and adds. Context is dropped, because an edit and its revert rarely share it. */
export function parseHunks(patch: string): Hunk[] {
  const hunks: { before: string[]; after: string[] }[] = [];
  let isOpen = false;
  for (const line of patch.split('\n')) {
    if (/^(?:@@|\*\*\* |--- |\+\+\+ )/.test(line)) isOpen = false;
    else if (line[0] === '-' || line[0] === '+') {
      if (!isOpen) hunks.push({ before: [], after: [] });
      isOpen = true;
      hunks.at(-1)?.[line[0] === '-' ? 'before' : 'after'].push(line.slice(1));
    }
  }
  return hunks.map(({ before, after }) => ({ before: before.join('\n'), after: after.join('\n') }));
}
