import { relative } from 'node:path';
import { partsOf, withoutForgotten } from '../metrics/forgotten-text.ts';
import { names } from '../metrics/marks.ts';
import { forgetMarks } from '../store/mark-tables.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { Store } from '../store/store.ts';
import { type Erased, erase, everyStored } from './erase.ts';
import { type ForgottenEntry, forgetEntry, forgetInCorpus } from './forget-failures.ts';
import { findSession, isExistingPath, storedVersions } from './lookup.ts';
import { removeAbandonedInputs } from './standard-input.ts';
import { type CommonOptions, withBuiltinEmbedder, withWorkspace } from './workspace.ts';

export interface ForgetOptions extends CommonOptions {
  /** Lets a forgotten session be stored again. */
  undo?: boolean;
}

export interface Forgotten extends Erased {
  session_id: string;
  forgotten: boolean;
  removed_entries: number;
}

/** The words are only in the transcripts now, so those have to be scored again. */
function recallWords(ids: ReadonlySet<string>, store: Store): void {
  for (const { path } of everyStored(store)) {
    const metrics = readMetricsFile(path);
    if (withoutForgotten(metrics, ids) !== metrics) store.scans.undo(relative(store.metrics.path, path));
  }
}

/** Removes a session, or an entry of the failure corpus, from every store, and keeps only hashes so that no scan brings it back. The transcript stays. */
export function forget(reference: string, options: ForgetOptions = {}): Promise<Forgotten | ForgottenEntry> {
  return withWorkspace(withBuiltinEmbedder(options), 'cache', async (workspace) => {
    const { store, cwd } = workspace;
    const { undo = false } = options;
    removeAbandonedInputs();
    const isPath = isExistingPath(reference, cwd);
    const [stored] = isPath ? [] : storedVersions(reference, everyStored(store), cwd);
    const entry = isPath || stored ? null : forgetEntry(reference, undo, store.folder);
    if (entry) {
      (undo ? recallWords : erase)(new Set([entry.entry_id]), store);
      return entry;
    }

    const session = stored?.summary ?? (await findSession(reference, workspace));
    const others = everyStored(store).map(({ summary }) => summary);
    const versions = [session, ...others.filter(({ session_key }) => session_key === session.session_key)];
    const ids = new Set([session.session_key, ...versions.flatMap(partsOf)]);
    // First, so that a run killed halfway has already hidden the session from reports.
    store.setForgotten(versions, !undo);
    const result = { session_id: session.session_id, forgotten: !undo };
    if (undo) {
      recallWords(ids, store);
      return { ...result, removed_files: [], removed_labels: 0, also_in: [], removed_entries: 0 };
    }

    const removed_entries = forgetInCorpus(session.session_key, (vent) => names(vent, session), store.folder);
    forgetMarks(store.folder, (mark) => names(mark, session));
    if (others.every((each) => ids.has(each.session_key) || each.project_path !== session.project_path))
      workspace.folders.forget(session);
    return { ...result, ...erase(ids, store, [session]), removed_entries };
  });
}
