import { rmSync } from 'node:fs';
import { relative } from 'node:path';
import { messageEntryId, withoutMessages } from '../metrics/forgotten-messages.ts';
import { names } from '../metrics/marks.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { metricsPathBeside } from '../sources/session-folder.ts';
import { HookFolder } from '../store/hook-folder.ts';
import { forgetMarks } from '../store/mark-tables.ts';
import { readMetricsFile, writeMetricsFile } from '../store/metrics-folder.ts';
import type { Store } from '../store/store.ts';
import { forgetVectorsOf } from '../store/vector-cache.ts';
import { type ForgottenEntry, forgetEntry, forgetInCorpus } from './forget-failures.ts';
import { everyStored, findSession, isExistingPath, storedVersions } from './lookup.ts';
import { type CommonOptions, withBuiltinEmbedder, withWorkspace } from './workspace.ts';

export interface ForgetOptions extends CommonOptions {
  /** Lets a forgotten session be stored again. */
  undo?: boolean;
}

export interface Forgotten {
  session_id: string;
  forgotten: boolean;
  removed_files: string[];
  removed_labels: number;
  removed_entries: number;
  /** Other stored sessions that repeat some of its tasks, as a resumed session does. */
  also_in: string[];
}

/** The copy in a session directory, unless a later run in that directory has replaced it. */
function copyBeside({ source, session_key }: SessionSummary): string[] {
  const path = metricsPathBeside(source);
  try {
    return path !== null && readMetricsFile(path).session_key === session_key ? [path] : [];
  } catch {
    return [];
  }
}

/** An entry that is a message has its words in the metrics too, and perhaps in a label. */
function forgetWords(entryId: string, store: Store): void {
  store.labels.remove(({ message_id }) => message_id !== null && messageEntryId(message_id) === entryId);
  for (const { path, summary } of everyStored(store)) {
    const metrics = readMetricsFile(path);
    const kept = store.withoutForgotten(metrics);
    if (kept === metrics) continue;
    for (const file of [path, ...copyBeside(summary)]) writeMetricsFile(file, kept);
    forgetVectorsOf(store.cache, summary.source);
  }
  // Listing brings the index in step with the files.
  everyStored(store);
}

/** The words are only in the transcript now, so that has to be scored again. */
function recallWords(entryId: string, store: Store): void {
  for (const { path } of everyStored(store)) {
    const metrics = readMetricsFile(path);
    if (withoutMessages(metrics, new Set([entryId])) !== metrics) store.scans.undo(relative(store.metrics.path, path));
  }
}

/** Removes a session, or an entry of the failure corpus, from every store, and keeps only a hash so that no scan brings it back. The transcript stays. */
export function forget(reference: string, options: ForgetOptions = {}): Promise<Forgotten | ForgottenEntry> {
  return withWorkspace(withBuiltinEmbedder(options), 'cache', async (workspace) => {
    const { store, cwd } = workspace;
    const hooks = new HookFolder(store.folder);
    // It may quote what is to be forgotten, and is made anew when a hook needs it.
    hooks.patterns().remove();
    const isPath = isExistingPath(reference, cwd);
    const [stored] = isPath ? [] : storedVersions(reference, everyStored(store), cwd);
    const entry = isPath || stored ? null : forgetEntry(reference, options.undo ?? false, store.folder);
    if (entry) {
      (entry.forgotten ? forgetWords : recallWords)(entry.entry_id, store);
      return entry;
    }
    const session = stored?.summary ?? (await findSession(reference, workspace));
    // First, so that a run killed halfway has already hidden the session from reports.
    store.setForgotten(session.session_key, !options.undo);
    if (options.undo)
      return {
        session_id: session.session_id,
        forgotten: false,
        removed_files: [],
        removed_labels: 0,
        removed_entries: 0,
        also_in: [],
      };

    const versions = everyStored(store).filter(({ summary }) => summary.session_key === session.session_key);
    const summaries = [session, ...versions.map(({ summary }) => summary)];
    const labels = store.labels.remove((label) => label.session_key === session.session_key);
    const removed_entries = forgetInCorpus(session.session_key, (vent) => names(vent, session), store.folder);
    forgetMarks(store.folder, (mark) => names(mark, session));
    for (const { source } of summaries) forgetVectorsOf(store.cache, source);
    for (const name of [session.session_id, ...summaries.map(({ source }) => source)]) hooks.forget(name);
    const copies = summaries.flatMap(copyBeside);
    const files = [...new Set([...versions.map(({ path }) => path), ...copies])];
    for (const file of files) rmSync(file, { force: true });

    const taskIds = new Set(session.task_metrics.map((task) => task.id));
    const sharing = store.sessions().filter(({ summary }) => summary.task_metrics.some((task) => taskIds.has(task.id)));
    return {
      session_id: session.session_id,
      forgotten: true,
      removed_files: files,
      removed_labels: labels.length,
      removed_entries,
      also_in: sharing.map(({ summary }) => summary.session_id),
    };
  });
}
