import { groupBy } from '../base/group.ts';
import type { Session } from '../session/session.ts';
import { listFolderPaths, relativeLogPath } from './folders.ts';
import type { Format, ReadOptions } from './format.ts';
import { withNestedSubAgents } from './sub-agents.ts';

export interface SessionAndParentIds {
  id: string;
  parentId: string | null;
}

/** A `relatedFileFinder` for formats in which a sub-agent log is an ordinary session file that names its parent. */
export function createSubAgentLogFinder(
  names: RegExp,
  readIds: (path: string) => SessionAndParentIds | null,
  foldersFor: (path: string) => string[],
): (path: string) => string[] {
  const idsByPath = new Map<string, SessionAndParentIds | null>();
  const idsOf = (path: string): SessionAndParentIds | null => {
    try {
      if (!idsByPath.has(path)) idsByPath.set(path, readIds(path));
    } catch {
      // Ignore an unreadable log here. `discover` reports it separately.
    }
    return idsByPath.get(path) ?? null;
  };
  const byFolder = new Map<string, Map<string | null | undefined, string[]>>();
  const childrenIn = (folder: string, id: string): string[] => {
    const children = byFolder.get(folder) ?? groupBy(listFolderPaths(folder, names), (path) => idsOf(path)?.parentId);
    byFolder.set(folder, children);
    return children.get(id) ?? [];
  };
  return (path: string): string[] => {
    const folders = foldersFor(path);
    const family = new Set([path]);
    for (const member of family) {
      const id = idsOf(member)?.id;
      for (const child of id ? folders.flatMap((folder) => childrenIn(folder, id)) : []) family.add(child);
    }
    return [...family].slice(1);
  };
}

/** Builds a format's `read` from a function that reads a single file. */
export function createReaderWithSubAgents(readOne: (path: string, options: ReadOptions) => Session): Format['read'] {
  return (path: string, relatedFiles: string[], options: ReadOptions = {}): Session =>
    withNestedSubAgents(
      readOne(path, options),
      relatedFiles.map((file) => ({ session: readOne(file, options), log: relativeLogPath(path, file) })),
    );
}
