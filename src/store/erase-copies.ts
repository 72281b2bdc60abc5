import { lstatSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { removeTemporaryFiles } from '../config/write-file.ts';
import { isForgottenSession, withoutForgotten } from '../metrics/forgotten-text.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { pathsIn } from '../sources/folders.ts';
import { readMetricsFile, writeMetricsFile } from './metrics-folder.ts';

const COPY_NAME = /^(?:[0-9a-f]{16}[.\w]*-\w{8}|observability_metrics)\.json$/;

/** The metrics files in an `--out` folder or a session directory, one at a time. */
export function* readCopies(folder: string, skipped?: ReadonlySet<string>): Generator<[string, SessionMetrics]> {
  for (const path of pathsIn(folder, COPY_NAME)) {
    if (skipped?.has(path)) continue;
    let metrics: SessionMetrics;
    try {
      if (!lstatSync(path).isFile()) continue;
      metrics = readMetricsFile(path);
    } catch {
      // A report on this folder names the file.
      continue;
    }
    yield [path, metrics];
  }
}

/** Removes the copy, or the forgotten words in it. Returns whether it is gone. */
export function eraseInCopy(path: string, copy: SessionMetrics, ids: ReadonlySet<string>): boolean {
  const kept = withoutForgotten(copy, ids);
  if (kept === copy) return false;
  removeTemporaryFiles(dirname(path), [copy.session_key, basename(path)]);
  const isSessionForgotten = isForgottenSession(copy, ids);
  if (isSessionForgotten) rmSync(path, { force: true });
  else writeMetricsFile(path, kept);
  return isSessionForgotten;
}
