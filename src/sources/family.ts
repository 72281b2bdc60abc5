import { groupBy } from '../base/group.ts';
import type { Session } from '../session/session.ts';
import { nameFrom, pathsIn } from './folders.ts';
import type { Format, ReadOptions } from './format.ts';
import { withDescendants } from './sub-agents.ts';

export interface Lineage {
  id: string;
  parentId: string | null;
}

/** A `companionFinder` for an agent whose sub-agents have files like any session's, and name their parent. */
export function familyFinder(
  names: RegExp,
  lineageOf: (path: string) => Lineage | null,
  foldersFor: (path: string) => string[],
): (path: string) => string[] {
  const lineages = new Map<string, Lineage | null>();
  const lineage = (path: string): Lineage | null => {
    try {
      if (!lineages.has(path)) lineages.set(path, lineageOf(path));
    } catch {
      // An unreadable log belongs to no session here; the walk reports it as a file of its own.
    }
    return lineages.get(path) ?? null;
  };
  const byFolder = new Map<string, Map<string | null | undefined, string[]>>();
  const childrenIn = (folder: string, id: string): string[] => {
    const children = byFolder.get(folder) ?? groupBy(pathsIn(folder, names), (path) => lineage(path)?.parentId);
    byFolder.set(folder, children);
    return children.get(id) ?? [];
  };
  return (path: string): string[] => {
    const folders = foldersFor(path);
    const family = new Set([path]);
    for (const member of family) {
      const id = lineage(member)?.id;
      for (const child of id ? folders.flatMap((folder) => childrenIn(folder, id)) : []) family.add(child);
    }
    return [...family].slice(1);
  };
}

/** A format's `read`, from a function that reads one file. */
export function familyReader(readOne: (path: string, options: ReadOptions) => Session): Format['read'] {
  return (path: string, companions: string[], options: ReadOptions = {}): Session =>
    withDescendants(
      readOne(path, options),
      companions.map((companion) => ({ session: readOne(companion, options), log: nameFrom(path, companion) })),
    );
}
