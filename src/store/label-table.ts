import type { Label } from '../signals/labels.ts';
import type { Signal } from '../signals/signal.ts';
import { withUserDatabase } from './user-database.ts';

export interface StoredLabel extends Label {
  /** The message's id. For a label on text that belongs to no session, a hash of the text. */
  id: string;
  session_key: string | null;
  labelled_at: string;
}

/** `session_key` is null for a label on text that belongs to no session. */
export function createLabel(
  message: Pick<StoredLabel, 'id' | 'session_key' | 'text'>,
  signal: Signal,
  model: string | null,
): StoredLabel {
  const { id, session_key, text } = message;
  return {
    id,
    message_id: session_key === null ? null : id,
    session_key,
    text,
    signal,
    model,
    labelled_at: new Date().toISOString(),
  };
}

/** The labels in the user database, at most one per message. */
export class LabelTable {
  private readonly folder: string;

  constructor(dataFolder: string) {
    this.folder = dataFolder;
  }

  /** Oldest first. */
  all(): StoredLabel[] {
    return withUserDatabase(this.folder, false, (database) =>
      database.prepare<[], StoredLabel>('SELECT * FROM labels ORDER BY labelled_at, rowid').all(),
    );
  }

  /** Adds or replaces a label. A model's never replaces a human's, even one that another process just saved. */
  save(label: StoredLabel): void {
    withUserDatabase(this.folder, true, (database) =>
      database
        .prepare(
          `INSERT OR REPLACE INTO labels
           SELECT :id, :message_id, :session_key, :text, :signal, :model, :labelled_at
           WHERE :model IS NULL OR NOT EXISTS (SELECT 1 FROM labels WHERE id = :id AND model IS NULL)`,
        )
        .run(label),
    );
  }

  /** Returns the removed labels. */
  remove(isUnwanted: (label: StoredLabel) => boolean): StoredLabel[] {
    const unwanted = this.all().filter(isUnwanted);
    withUserDatabase(this.folder, false, (database) => {
      const remove = database.prepare('DELETE FROM labels WHERE id = ? AND labelled_at = ?');
      database.transaction(() => unwanted.map(({ id, labelled_at }) => remove.run(id, labelled_at))).immediate();
    });
    return unwanted;
  }
}
