import { type Database, prepared } from './database.ts';

/** SQL for the ids that `seed` selects, their aliases, and the aliases of those. */
export function selectWithAliases(seed: string): string {
  return `WITH RECURSIVE found (id) AS (${seed} UNION SELECT alias FROM entry_aliases JOIN found USING (id))
          SELECT id FROM found`;
}

/**
 * The other ids that a failure entry's evidence has: after a rescan or an upgrade, or in a session that is split
 * differently. They count as forgotten for as long as the entry does.
 */
export class EntryAliasTable {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** The id itself comes first. */
  follow(id: string): string[] {
    return prepared<string>(this.database, selectWithAliases('SELECT ?')).pluck().all(id);
  }

  /** The ids that have one of these as an alias. */
  ownersOf(aliases: string[]): string[] {
    return prepared<string>(
      this.database,
      'SELECT id FROM entry_aliases WHERE alias IN (SELECT value FROM json_each(?))',
    )
      .pluck()
      .all(JSON.stringify(aliases));
  }

  add(id: string, aliases: string[]): void {
    if (aliases.length === 0) return;
    prepared(this.database, 'INSERT OR IGNORE INTO entry_aliases SELECT ?, value FROM json_each(?)').run(
      id,
      JSON.stringify(aliases),
    );
  }

  replace(aliasesById: Map<string, string[]>): void {
    prepared(this.database, 'DELETE FROM entry_aliases WHERE id IN (SELECT value FROM json_each(?))').run(
      JSON.stringify([...aliasesById.keys()]),
    );
    for (const [id, aliases] of aliasesById) this.add(id, aliases);
  }
}
