import { rmSync } from 'node:fs';
import type { SessionSummary } from '../metrics/schema.ts';
import { metricsPathBeside } from '../sources/session-folder.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { StoredSession } from '../store/session-index.ts';
import { forgetVectorsOf } from '../store/vector-cache.ts';
import { isExistingPath, sessionAt, storedVersions, unstoredSession } from './lookup.ts';
import { type CommonOptions, type Workspace, withWorkspace } from './workspace.ts';

export interface ForgetOptions extends CommonOptions {
  /** Lets a forgotten session be stored again. */
  undo?: boolean;
}

export interface Forgotten {
  session_id: string;
  forgotten: boolean;
  removed_files: string[];
  removed_labels: number;
  /** Other stored sessions that repeat some of its tasks, as a resumed session does. */
  also_in: string[];
}

/** Forgotten sessions included. */
function everyStored({ index }: Workspace['store']): StoredSession[] {
  return index.sessions(index.outlines([]), []);
}

async function findSession(reference: string, workspace: Workspace): Promise<SessionSummary> {
  const { store, cwd } = workspace;
  if (isExistingPath(reference, cwd)) return sessionAt(reference, workspace);
  return storedVersions(reference, everyStored(store), cwd)[0]?.summary ?? unstoredSession(reference, workspace);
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

/** Removes a session from every store, and keeps only a hash so that no scan brings it back. The transcript stays. */
export function forget(reference: string, options: ForgetOptions = {}): Promise<Forgotten> {
  // Finding a session may take scoring it, and no text should be sent away only to be forgotten.
  const settings = { ...options.settings, embedder: 'builtin' } as const;
  return withWorkspace({ ...options, settings }, 'cache', async (workspace) => {
    const { store } = workspace;
    const session = await findSession(reference, workspace);
    // First, so that a run killed halfway has already hidden the session from reports.
    store.setForgotten(session.session_key, !options.undo);
    if (options.undo)
      return { session_id: session.session_id, forgotten: false, removed_files: [], removed_labels: 0, also_in: [] };

    const versions = everyStored(store).filter(({ summary }) => summary.session_key === session.session_key);
    const summaries = [session, ...versions.map(({ summary }) => summary)];
    const labels = store.labels.remove((label) => label.session_key === session.session_key);
    for (const { source } of summaries) forgetVectorsOf(store.cache, source);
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
      also_in: sharing.map(({ summary }) => summary.session_id),
    };
  });
}
