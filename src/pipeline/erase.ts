import { rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { removeTemporaryFiles } from '../config/write-file.ts';
import { isForgottenTask, messageEntryId, withoutForgotten } from '../metrics/forgotten-text.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { metricsPathBeside } from '../sources/session-folder.ts';
import { HookFolder } from '../store/hook-folder.ts';
import { readMetricsFile, writeMetricsFile } from '../store/metrics-folder.ts';
import type { StoredSession } from '../store/session-index.ts';
import type { Store } from '../store/store.ts';
import { forgetVectorsOf } from '../store/vector-cache.ts';
import { eraseEntries } from './erase-entries.ts';

export interface Erased {
  removed_files: string[];
  removed_labels: number;
  /** The ids of the sessions that stay, and lost some words. */
  also_in: string[];
}

/** Forgotten sessions included. */
export function everyStored({ index }: Store): StoredSession[] {
  return index.sessions(index.outlines([]), []);
}

/** The copy in a session directory, unless a later run in that directory has replaced it. */
function copyBeside({ source, session_key }: SessionSummary): [string, SessionMetrics][] {
  const path = metricsPathBeside(source);
  if (path === null) return [];
  try {
    removeTemporaryFiles(dirname(path), [basename(path)]);
    const copy = readMetricsFile(path);
    return copy.session_key === session_key ? [[path, copy]] : [];
  } catch {
    return [];
  }
}

/**
 * Takes what these hashes stand for out of the data folder and the session directories. `unstored` are forgotten
 * sessions that the store may not hold.
 */
export function erase(ids: ReadonlySet<string>, store: Store, unstored: SessionSummary[] = []): Erased {
  const hooks = new HookFolder(store.folder);
  const stored = everyStored(store);
  const erased: Erased = { removed_files: [], removed_labels: 0, also_in: [] };
  const gone = [...stored, ...unstored.map((summary) => ({ path: null, summary }))].filter(({ summary }) =>
    ids.has(summary.session_key),
  );
  for (const { path, summary } of gone) {
    for (const file of [...(path === null ? [] : [path]), ...copyBeside(summary).map(([copy]) => copy)]) {
      rmSync(file, { force: true });
      erased.removed_files.push(file);
    }
    forgetVectorsOf(store.cache, summary.source);
    for (const name of [summary.session_id, summary.source]) hooks.forget(name);
  }

  const keys = gone.map(({ summary }) => summary.session_key);
  // Only the whole file shows every message, so all are read where a single entry is forgotten.
  const mayRepeat = ({ task_metrics }: SessionSummary): boolean =>
    gone.length === 0 || task_metrics.some((task) => isForgottenTask(task, ids));
  for (const { path, summary } of stored.filter(
    (each) => !ids.has(each.summary.session_key) && mayRepeat(each.summary),
  )) {
    const metrics = readMetricsFile(path);
    const kept = withoutForgotten(metrics, ids);
    if (kept === metrics) continue;
    writeMetricsFile(path, kept);
    for (const [file, copy] of copyBeside(summary)) writeMetricsFile(file, withoutForgotten(copy, ids));
    forgetVectorsOf(store.cache, summary.source);
    keys.push(summary.session_key);
    erased.also_in.push(summary.session_id);
  }
  for (const [key, source] of store.saved) if (ids.has(key)) forgetVectorsOf(store.cache, source);

  removeTemporaryFiles(store.metrics.path, keys);
  erased.removed_labels = store.labels.remove(
    ({ session_key, message_id }) =>
      ids.has(session_key ?? '') || (message_id !== null && ids.has(messageEntryId(message_id))),
  ).length;
  eraseEntries(ids, store.folder);
  // It may quote what was forgotten, and is made anew when a hook needs it.
  hooks.removePatterns();
  // Listing brings the index in step with the files.
  everyStored(store);
  return erased;
}
