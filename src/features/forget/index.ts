import { identifyingHashes, withoutForgotten } from '../../metrics/forgotten-text.ts';
import { refersToSession } from '../../metrics/session-notes.ts';
import { findSession, findStoredVersions, isExistingPath } from '../../query/lookup.ts';
import { type EraseResult, eraseForgotten, readFilesWithHashes } from '../../store/erase.ts';
import { forgetSessionNotes } from '../../store/session-note-tables.ts';
import type { Store } from '../../store/store.ts';
import { removeAbandonedStdinCopies } from '../../workspace/standard-input.ts';
import { type CommonOptions, withBuiltinEmbedder, withWorkspace } from '../../workspace/workspace.ts';
import { type ForgetEntryResult, forgetEntry, forgetSessionInCorpus } from './forget-failures.ts';

export interface ForgetOptions extends CommonOptions {
  /** Lets a forgotten session be stored again. */
  undo?: boolean;
}

export interface ForgetSessionResult extends EraseResult {
  session_id: string;
  forgotten: boolean;
  removed_entries: number;
}

/** The forgotten text now exists only in the transcripts, so they must be scored again to restore it. */
function markForRescan(ids: ReadonlySet<string>, store: Store): void {
  for (const [file, metrics] of readFilesWithHashes(ids, store))
    if (withoutForgotten(metrics, ids) !== metrics) store.scans.invalidate(file);
}

/**
 * Removes a session or a failure entry from every store. Keeps only hashes, so that later scans skip it. The transcript
 * is not deleted.
 */
export function forget(
  reference: string,
  options: ForgetOptions = {},
): Promise<ForgetSessionResult | ForgetEntryResult> {
  return withWorkspace(withBuiltinEmbedder(options), 'cache', async (workspace) => {
    const { store, cwd } = workspace;
    const { undo = false } = options;
    removeAbandonedStdinCopies();
    const isPath = isExistingPath(reference, cwd);
    const [stored] = isPath ? [] : findStoredVersions(reference, workspace, { withCopies: true });
    const entry = isPath || stored ? null : forgetEntry(reference, undo, store.folder);
    if (entry) {
      (undo ? markForRescan : eraseForgotten)(new Set([entry.entry_id]), store);
      return entry;
    }

    const session = stored?.loadStored() ?? (await findSession(reference, workspace));
    const others = store.stored
      .select({ reference: session.session_key })
      .filter((each) => each.session_key === session.session_key);
    const versions = [session, ...others.map((each) => each.loadStored())];
    const ids = new Set([session.session_key, ...versions.flatMap(identifyingHashes)]);
    // Do this first, so that the session is hidden from reports even if the process is killed halfway.
    store.setForgotten(versions, !undo);
    const result = { session_id: session.session_id, forgotten: !undo };
    if (undo) {
      markForRescan(ids, store);
      return { ...result, removed_files: [], removed_labels: 0, also_in: [], removed_entries: 0 };
    }

    const removed_entries = forgetSessionInCorpus(
      session.session_key,
      (vent) => refersToSession(vent, session),
      store.folder,
    );
    forgetSessionNotes(store.folder, (note) => refersToSession(note, session));
    const erased = eraseForgotten(ids, store, [session]);
    if (store.origins().every(({ project_path }) => project_path !== session.project_path))
      workspace.folders.forget(session);
    return { ...result, ...erased, removed_entries };
  });
}
