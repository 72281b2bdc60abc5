import { lstatSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { removeTemporaryFiles } from '../config/write-file.ts';
import { isForgottenSession, withoutForgotten } from '../metrics/forgotten-text.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { listFolderPaths } from '../sources/folders.ts';
import { readMetricsFile, writeMetricsFile } from './metrics-folder.ts';

const METRICS_COPY_NAME_REGEX = /^(?:[0-9a-f]{16}[.\w]*-\w{8}|observability_metrics)\.json$/;

/** Yields the metrics files in an `--out` folder or a session directory. */
export function* readMetricsCopies(folder: string, skipped?: ReadonlySet<string>): Generator<[string, SessionMetrics]> {
  for (const path of listFolderPaths(folder, METRICS_COPY_NAME_REGEX)) {
    if (skipped?.has(path)) continue;
    let metrics: SessionMetrics;
    try {
      if (!lstatSync(path).isFile()) continue;
      metrics = readMetricsFile(path);
    } catch {
      // Skip unreadable files. A report on this folder lists them as errors.
      continue;
    }
    yield [path, metrics];
  }
}

/** Deletes the copy, or removes the forgotten text from it. Returns true if the file was deleted. */
export function eraseFromMetricsCopy(path: string, copy: SessionMetrics, ids: ReadonlySet<string>): boolean {
  const kept = withoutForgotten(copy, ids);
  if (kept === copy) return false;
  removeTemporaryFiles(dirname(path), [copy.session_key, basename(path)]);
  const isSessionForgotten = isForgottenSession(copy, ids);
  if (isSessionForgotten) rmSync(path, { force: true });
  else writeMetricsFile(path, kept);
  return isSessionForgotten;
}
