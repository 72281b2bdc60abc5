import { existsSync } from 'node:fs';
import { groupBy } from '../base/group.ts';
import { userDatabasePath } from '../config/locations.ts';
import { listOccurrences, type Occurrence } from '../metrics/occurrences.ts';
import { EntryAliasTable } from './entry-aliases.ts';
import { type MetricsFolder, readMetricsFile } from './metrics-folder.ts';
import { withUserDatabase } from './user-database.ts';

const PENDING_ROW = "FROM pending_upgrades WHERE name = 'entry ids'";

/** The ids that may need to move. Null if the upgrade is done. */
function readOldIds(dataFolder: string): Set<string> | null {
  if (!existsSync(userDatabasePath(dataFolder))) return null;
  return withUserDatabase(dataFolder, false, (database) => {
    if (!database.prepare(`SELECT 1 ${PENDING_ROW}`).get()) return null;
    const ids = database.prepare<[], string>(
      "SELECT id FROM entries WHERE json ->> 'source' IN ('antipattern', 'command') UNION SELECT id FROM forgotten_entries",
    );
    return new Set(ids.pluck().all());
  });
}

/** Reports warn about a file that cannot be read, so it is only skipped here. */
function readOccurrences(path: string): Occurrence[] {
  try {
    return listOccurrences(readMetricsFile(path));
  } catch {
    return [];
  }
}

/** An old entry stood for all of a rule's findings in a task, and showed the first. That one's id comes first. */
function findNewIds(oldIds: Set<string>, folder: MetricsFolder): Map<string, string[]> {
  const newIds = new Map<string, string[]>();
  for (const name of folder.list()) {
    for (const [oldId, own] of groupBy(readOccurrences(folder.pathOf(name)), ({ taskBasedId }) => taskBasedId)) {
      if (!oldIds.has(oldId)) continue;
      const ids = own.flatMap(({ id, aliases }) => [id, ...aliases]);
      newIds.set(oldId, [...new Set([...(newIds.get(oldId) ?? []), ...ids])]);
    }
  }
  return newIds;
}

/**
 * Moves the failure entries of version 0.1.0, whose ids came from their tasks, to their present ids. A forgotten entry
 * is only a hash, so this needs the old metrics files, and must run before any is replaced. Returns false if there was
 * nothing to do.
 */
export function upgradeEntryIds(dataFolder: string, folder: MetricsFolder): boolean {
  const oldIds = readOldIds(dataFolder);
  if (oldIds === null) return false;
  // Reading a large store takes longer than other runs wait for the lock, so it is done first.
  const newIds = findNewIds(oldIds, folder);
  withUserDatabase(dataFolder, true, (database) =>
    database
      .transaction(() => {
        // Another run has finished first, and may have replaced files while this one read them.
        if (database.prepare(`DELETE ${PENDING_ROW}`).run().changes === 0) return;
        const aliases = new EntryAliasTable(database);
        const move = database.prepare(
          "UPDATE OR IGNORE entries SET id = :to, json = json_set(json, '$.id', :to) WHERE id = :from",
        );
        for (const [from, ids] of newIds) {
          const hasMoved = move.run({ from, to: ids[0] }).changes > 0;
          aliases.add(from, hasMoved ? ids.slice(0, 1) : ids);
        }
      })
      .immediate(),
  );
  return true;
}
