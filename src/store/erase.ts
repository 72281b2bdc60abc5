import { existsSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { isSameJson } from '../base/json.ts';
import { removeTemporaryFiles } from '../config/write-file.ts';
import { messageEntryId } from '../metrics/entry-ids.ts';
import { isForgottenSession, isForgottenTask, withoutForgotten } from '../metrics/forgotten-text.ts';
import { listOccurrences } from '../metrics/occurrences.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { refersToSession } from '../metrics/session-notes.ts';
import { hasTextOrPaths } from '../metrics/transcript-text.ts';
import { METRICS_COPY_FILE_NAME, metricsPathBeside } from '../sources/session-folder.ts';
import { eraseFromMetricsCopy, readMetricsCopies } from './erase-copies.ts';
import { eraseFailureEntries } from './erase-entries.ts';
import { HookFolder } from './hook-folder.ts';
import { readMetricsFile, writeMetricsFile } from './metrics-folder.ts';
import type { StoredSession } from './session-index.ts';
import { forgetGradeReasons } from './session-note-tables.ts';
import type { Store } from './store.ts';
import { listFoldersWithText, setFolderHoldsText } from './text-folders.ts';
import { deleteTranscriptVectors } from './vector-cache.ts';

export interface EraseResult {
  removed_files: string[];
  removed_labels: number;
  /** Ids of other sessions that were kept but had forgotten text removed. */
  also_in: string[];
}

/** Every session that has a metrics file, including forgotten ones. */
export function allStoredSessions({ index }: Store): StoredSession[] {
  return index.sessions(index.outlines([]), []);
}

/** Erases forgotten text from metrics files outside the data folder. Returns the deleted files. */
function eraseFromMetricsCopies(ids: ReadonlySet<string>, sessions: SessionSummary[], store: Store): string[] {
  const withText = listFoldersWithText(store.folder);
  const beside = sessions.flatMap(({ source }) => metricsPathBeside(source) ?? []).map(dirname);
  const fileNames = [...sessions.map(({ session_key }) => session_key), METRICS_COPY_FILE_NAME];
  const removed: string[] = [];
  for (const folder of new Set([...beside, ...withText])) {
    // A run killed during its first write leaves only a temporary file.
    removeTemporaryFiles(folder, fileNames);
    let holdsText = false;
    for (const [path, copy] of readMetricsCopies(folder)) {
      if (eraseFromMetricsCopy(path, copy, ids)) removed.push(path);
      else holdsText ||= hasTextOrPaths(copy);
    }
    // Keep tracking a missing folder, because its disk may just be unmounted.
    if (!holdsText && withText.includes(folder) && existsSync(folder)) setFolderHoldsText(store.folder, folder, false);
  }
  return removed;
}

/**
 * The hashes of the failure entries that quote a copy of forgotten work. A copy that is split differently has task ids
 * of its own, and a label may have changed them since the entries were stored.
 */
function entryHashesOfCopy(metrics: SessionMetrics, ids: ReadonlySet<string>): string[] {
  const tasks = new Set(metrics.task_metrics.filter((task) => isForgottenTask(task, ids)));
  return [
    ...[...tasks].flatMap(({ id, lesson_facts }) => [
      id,
      ...lesson_facts.messages.map((each) => messageEntryId(each.id)),
    ]),
    ...listOccurrences(metrics).flatMap(({ id, task }) => (tasks.has(task) ? id : [])),
  ];
}

/**
 * Removes the sessions, tasks and messages with these hashes from the data folder and from all copies. `unstored` lists
 * forgotten sessions that may not be in the store.
 */
export function eraseForgotten(ids: ReadonlySet<string>, store: Store, unstored: SessionSummary[] = []): EraseResult {
  store.upgradeEntryIds();
  const hooks = new HookFolder(store.folder);
  const stored = allStoredSessions(store);
  const erased: EraseResult = { removed_files: [], removed_labels: 0, also_in: [] };
  const gone = [...stored, ...unstored.map((summary) => ({ path: null, summary }))].filter(({ summary }) =>
    isForgottenSession(summary, ids),
  );
  for (const { path, summary } of gone) {
    if (path !== null) {
      rmSync(path, { force: true });
      erased.removed_files.push(path);
    }
    for (const name of [summary.session_id, summary.source]) hooks.removeSessionState(name);
  }

  const entryHashes = new Set(ids);
  const changed = gone.map(({ summary }) => summary);
  // With no session given, the ids may be message ids, which need the full metrics to find. So read every file.
  const mayRepeat = ({ task_metrics }: SessionSummary): boolean =>
    unstored.length === 0 || task_metrics.some((task) => isForgottenTask(task, ids));
  for (const { path, summary } of stored.filter(
    (each) => !isForgottenSession(each.summary, ids) && mayRepeat(each.summary),
  )) {
    const metrics = readMetricsFile(path);
    const kept = withoutForgotten(metrics, ids);
    if (kept === metrics || isSameJson(kept, metrics)) continue;
    for (const id of entryHashesOfCopy(metrics, ids)) entryHashes.add(id);
    writeMetricsFile(path, kept);
    changed.push(summary);
    erased.also_in.push(summary.session_id);
  }
  for (const { source } of changed) deleteTranscriptVectors(store.cache, source);
  for (const [key, source] of store.savedTranscripts) if (ids.has(key)) deleteTranscriptVectors(store.cache, source);
  forgetGradeReasons(store.folder, (note) => changed.some((session) => refersToSession(note, session)));
  erased.removed_files.push(...eraseFromMetricsCopies(ids, changed, store));

  removeTemporaryFiles(
    store.metrics.path,
    changed.map(({ session_key }) => session_key),
  );
  erased.removed_labels = store.labels.remove(
    ({ session_key, message_id }) =>
      ids.has(session_key ?? '') || (message_id !== null && ids.has(messageEntryId(message_id))),
  ).length;
  erased.removed_labels += store.boundaries.remove(({ session_key }) => ids.has(session_key)).length;
  eraseFailureEntries(entryHashes, store.folder);
  // The cached pattern list may quote forgotten text. A hook rebuilds it when needed.
  hooks.removeFailurePatternsFile();
  // Listing the sessions syncs the index with the files.
  allStoredSessions(store);
  return erased;
}
