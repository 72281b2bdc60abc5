import { withUserDatabase } from './user-database.ts';

/** Folders outside the data folder where `--text` wrote metrics files. `obs forget` must clean those too. */
export function listFoldersWithText(dataFolder: string): string[] {
  return withUserDatabase(dataFolder, false, (database) =>
    database.prepare<[], string>('SELECT path FROM text_folders').pluck().all(),
  );
}

export function setFolderHoldsText(dataFolder: string, path: string, holdsText: boolean): void {
  const statement = holdsText
    ? 'INSERT OR IGNORE INTO text_folders VALUES (?)'
    : 'DELETE FROM text_folders WHERE path = ?';
  withUserDatabase(dataFolder, true, (database) => database.prepare(statement).run(path));
}
