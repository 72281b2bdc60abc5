import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { errorMessageOf, UserError } from '../../base/errors.ts';
import { isInside } from '../../config/repository.ts';
import { PRIVATE_FILE_MODE } from '../../config/write-file.ts';
import { rejectEscapingSymlinks, resolveSafeWritePath } from '../../config/write-guard.ts';
import { withPerson } from '../../metrics/person.ts';
import type { SessionMetrics } from '../../metrics/schema.ts';
import { hasTextOrPaths, withoutText } from '../../metrics/transcript-text.ts';
import { discover } from '../../sources/discover.ts';
import { defaultLogFolders } from '../../sources/registry.ts';
import { metricsPathBeside } from '../../sources/session-folder.ts';
import { eraseFromMetricsCopy, readMetricsCopies } from '../../store/erase-copies.ts';
import { MetricsFolder, writeMetricsFile } from '../../store/metrics-folder.ts';
import { setFolderHoldsText } from '../../store/text-folders.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Writes a copy of the metrics in the session directory. Other users get no more access than to the transcript. */
export function writeCopyBesideTranscript(
  transcript: string,
  metrics: SessionMetrics,
  text: boolean,
  workspace: Workspace,
): void {
  const path = metricsPathBeside(transcript);
  // Never write to an agent's own log folder.
  if (path === null || defaultLogFolders(workspace.env).some((folder) => isInside(path, folder.path))) return;
  try {
    rejectEscapingSymlinks(dirname(path), workspace);
    if (existsSync(path) && discover([path]).transcripts.length > 0)
      throw new UserError(`cannot write ${path}: it holds a transcript, so it is left as it is`);
    if (text) setFolderHoldsText(workspace.store.folder, dirname(path), true);
    writeMetricsFile(path, text ? metrics : withoutText(metrics), statSync(transcript).mode | PRIVATE_FILE_MODE);
  } catch (error) {
    // The session is already stored, so a failure to write the copy is only a warning.
    workspace.warn(errorMessageOf(error));
  }
}

/** The `--out` folder. It is meant to be committed, so it includes text only on request. */
export class OutFolder {
  readonly path: string;
  /** The keys of the sessions written in this run. */
  readonly written: Set<string> = new Set();
  private readonly folder: MetricsFolder;
  private readonly files: Set<string> = new Set();
  private readonly text: boolean | undefined;
  private readonly person: string | undefined;
  private readonly workspace: Workspace;

  constructor(name: string, text: boolean | undefined, person: string | undefined, workspace: Workspace) {
    this.path = resolve(workspace.cwd, name);
    this.folder = new MetricsFolder(resolveSafeWritePath(this.path, 'metrics', workspace), text === true);
    this.text = text;
    this.person = person;
    this.workspace = workspace;
  }

  add(session: SessionMetrics): void {
    const { store, storesMetrics, projects } = this.workspace;
    const metrics = withPerson(projects.withoutQualifiedName(session), session.person ?? this.person);
    if (store.isForgotten(metrics)) return;
    if (this.text && storesMetrics && this.written.size === 0) setFolderHoldsText(store.folder, this.folder.path, true);
    const { file, fingerprint } = this.folder.save(this.text ? metrics : withoutText(metrics));
    if (fingerprint !== null) this.files.add(this.folder.pathOf(file));
    this.written.add(metrics.session_key);
  }

  /**
   * Removes forgotten data and unwanted text left by earlier runs. If no text option was given, text is removed only
   * for sessions that are also in the store.
   */
  eraseUnwantedData(): void {
    const { store } = this.workspace;
    for (const [path, copy] of readMetricsCopies(this.folder.path, this.files)) {
      if (eraseFromMetricsCopy(path, copy, store.forgottenHashes())) continue;
      const shouldStripText = this.text === false || (this.text === undefined && store.hasSession(copy.session_key));
      if (shouldStripText && hasTextOrPaths(copy)) writeMetricsFile(path, withoutText(copy));
    }
  }
}
