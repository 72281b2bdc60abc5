import { rmSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { causeOf } from '../base/errors.ts';
import { isInside } from '../config/repository.ts';
import { PRIVATE_FILE } from '../config/write-file.ts';
import { checkLinks, guardedPath } from '../config/write-guard.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { hasText, withoutText } from '../metrics/transcript-text.ts';
import { pathsIn } from '../sources/folders.ts';
import { defaultLogFolders } from '../sources/registry.ts';
import { metricsPathBeside } from '../sources/session-folder.ts';
import { MetricsFolder, readMetricsFile, writeMetricsFile } from '../store/metrics-folder.ts';
import type { Workspace } from './workspace.ts';

/** The copy in a session directory. It is no more open than the transcript. */
export function writeCopyBeside(
  transcript: string,
  metrics: SessionMetrics,
  text: boolean,
  workspace: Workspace,
): void {
  const path = metricsPathBeside(transcript);
  // An agent's own log folder is never written to.
  if (path === null || defaultLogFolders(workspace.env).some((folder) => isInside(path, folder.path))) return;
  try {
    checkLinks(dirname(path), workspace);
    writeMetricsFile(path, text ? metrics : withoutText(metrics), statSync(transcript).mode | PRIVATE_FILE);
  } catch (error) {
    // The record has the session, so a session directory that cannot be written to costs only its copy.
    workspace.warn(causeOf(error));
  }
}

/** The folder of `--out`. It is made to be committed, so it has text only where that was asked for. */
export class OutFolder {
  readonly path: string;
  /** The keys of the sessions that this run has written. */
  readonly written: Set<string> = new Set();
  private readonly folder: MetricsFolder;
  private readonly files: Set<string> = new Set();
  private readonly text: boolean | undefined;
  private readonly workspace: Workspace;

  constructor(name: string, text: boolean | undefined, workspace: Workspace) {
    this.path = resolve(workspace.cwd, name);
    this.folder = new MetricsFolder(guardedPath(this.path, 'metrics', workspace), text === true);
    this.text = text;
    this.workspace = workspace;
  }

  add(metrics: SessionMetrics): void {
    if (this.workspace.store.isForgotten(metrics.session_key)) return;
    const { file, stamp } = this.folder.save(this.text ? metrics : withoutText(metrics));
    if (stamp !== null) this.files.add(this.folder.pathOf(file));
    this.written.add(metrics.session_key);
  }

  /** Earlier runs may have left what was since forgotten, or text. Unasked, text goes only where the record has it too. */
  cleanUp(): void {
    const { store } = this.workspace;
    const stored = new Set(store.outlines().map(({ key }) => key));
    for (const path of pathsIn(this.folder.path, /^[0-9a-f]{16}[.\w]*-\w{8}\.json$/).filter(
      (each) => !this.files.has(each),
    )) {
      let metrics: SessionMetrics;
      try {
        metrics = readMetricsFile(path);
      } catch {
        // The reports on this folder name it.
        continue;
      }
      const losesText = this.text === false || (this.text === undefined && stored.has(metrics.session_key));
      const kept = losesText && hasText(metrics) ? withoutText(metrics) : store.withoutForgotten(metrics);
      if (store.isForgotten(metrics.session_key)) rmSync(path);
      else if (kept !== metrics) writeMetricsFile(path, kept);
    }
  }
}
