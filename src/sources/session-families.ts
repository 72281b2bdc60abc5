import { digest } from '../base/digest.ts';
import { groupBy } from '../base/group.ts';
import type { SessionInFile } from './format.ts';

/** What a database's listing knows about one session. */
export interface ListedSession {
  id: string;
  parentId: string | null;
  written: number;
  /** Values that change when the session does, such as its number of rows. */
  state: string;
}

/** Maps each top-level session's id to that session and its sub-agents. A session whose parent is gone is top-level. */
export function groupByRootSession<Item extends ListedSession>(sessions: Item[]): Map<string, Item[]> {
  const parents = new Map(sessions.map(({ id, parentId }) => [id, parentId]));
  return groupBy(sessions, ({ id }) => {
    const seen = new Set([id]);
    let root = id;
    for (let parent = parents.get(root); parent && parents.has(parent); parent = parents.get(root)) {
      // Parents that form a loop have no root, so choose the same member from wherever the walk began.
      if (seen.has(parent)) return [...seen].slice([...seen].indexOf(parent)).sort()[0] ?? parent;
      seen.add(parent);
      root = parent;
    }
    return root;
  });
}

export function toSessionsInFile(families: Map<string, ListedSession[]>): SessionInFile[] {
  return [...families]
    .map(([id, members]) => ({
      id,
      written: members.reduce((latest, { written }) => Math.max(latest, written), 0),
      fingerprint: digest(members.map((each) => `${each.id} ${each.written} ${each.state}`).join()),
    }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}
