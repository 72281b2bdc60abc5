export interface Hunk {
  before: string;
  after: string;
}

const TARGET = /^(?:\*\*\* (?:(?:Update|Add|Delete) File|Move to): |\+\+\+ b\/)(.+)$/gm;

export function pathsInPatch(patch: string): string[] {
  return [...patch.matchAll(TARGET)].map((match) => match[1] ?? '');
}

/** The text that each hunk takes out and puts in. Its context is left out, as an edit and its undoing seldom share it. */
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
