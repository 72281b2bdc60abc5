import { fileEdit } from './file-edit.ts';
import type { FileEdit } from './session.ts';

export interface Hunk {
  before: string;
  after: string;
}

const TARGET = /^(?:\*\*\* (?:(?:Update|Add|Delete) File|Move to): |\+\+\+ b\/)(.+)$/gm;

const FILE_HEADER = /^(?:\*\*\* (Update|Add|Delete) File: (.+)|--- (\S+).*\n\+\+\+ (\S+).*)$/gm;
const MODES: Record<string, FileEdit['mode']> = { Update: 'update', Add: 'create', Delete: 'delete' };

/** Reads Codex's patches and unified diffs. */
export function editsInPatch(patch: string): FileEdit[] {
  const headers = [...patch.matchAll(FILE_HEADER)];
  return headers.flatMap(({ 1: verb = '', 2: named, 3: from = '', 4: to = '', index }, at) => {
    const section = patch.slice(index, headers[at + 1]?.index);
    const path = named ?? (to === '/dev/null' ? from : to).replace(/^[ab]\//, '');
    const mode = MODES[verb] ?? (to === '/dev/null' ? 'delete' : from === '/dev/null' ? 'create' : 'update');
    const hunks = hunksOf(section);
    const movedTo = /^\*\*\* Move to: (.+)$/m.exec(section)?.[1];
    const edit = fileEdit(movedTo ?? path, mode, joinHunks(hunks, 'before'), joinHunks(hunks, 'after'));
    return movedTo ? [fileEdit(path, 'delete'), edit] : [edit];
  });
}

export function joinHunks(hunks: Hunk[], side: keyof Hunk): string {
  return hunks.map((hunk) => hunk[side]).join('\n');
}

export function pathsInPatch(patch: string): string[] {
  return [...patch.matchAll(TARGET)].map((match) => match[1] ?? '');
}

/** The text that each hunk removes and adds. Context is dropped, because an edit and its revert rarely share it. */
export function hunksOf(patch: string): Hunk[] {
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
