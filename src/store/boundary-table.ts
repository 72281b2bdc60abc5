import type { BoundaryLabel } from '../signals/signal.ts';
import { withUserDatabase } from './user-database.ts';

/** A label that says whether a message starts a task. It holds no text. */
export interface StoredBoundary {
  /** The message's id. */
  id: string;
  session_key: string;
  boundary: BoundaryLabel;
  labelled_at: string;
}

/** The boundary labels in the user database, at most one per message. */
export class BoundaryTable {
  private readonly folder: string;

  constructor(dataFolder: string) {
    this.folder = dataFolder;
  }

  all(): StoredBoundary[] {
    return withUserDatabase(this.folder, false, (database) =>
      database.prepare<[], StoredBoundary>('SELECT * FROM boundaries ORDER BY labelled_at, rowid').all(),
    );
  }

  save(label: StoredBoundary): void {
    withUserDatabase(this.folder, true, (database) =>
      database
        .prepare('INSERT OR REPLACE INTO boundaries VALUES (:id, :session_key, :boundary, :labelled_at)')
        .run(label),
    );
  }

  /** Returns the removed labels. */
  remove(isUnwanted: (label: StoredBoundary) => boolean): StoredBoundary[] {
    const unwanted = this.all().filter(isUnwanted);
    withUserDatabase(this.folder, false, (database) =>
      database
        .prepare('DELETE FROM boundaries WHERE id IN (SELECT value FROM json_each(?))')
        .run(JSON.stringify(unwanted.map(({ id }) => id))),
    );
    return unwanted;
  }
}
