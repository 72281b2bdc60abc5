import { basename, dirname, join } from 'node:path';

/** A folder that holds a file of this name is a session directory. */
export const SESSION_FILE = 'conversation.jsonl';

export const METRICS_COPY_FILE = 'observability_metrics.json';

/** Where a session directory's own copy of its metrics goes; null for a transcript anywhere else. */
export function metricsPathBeside(transcript: string): string | null {
  return basename(transcript) === SESSION_FILE ? join(dirname(transcript), METRICS_COPY_FILE) : null;
}
