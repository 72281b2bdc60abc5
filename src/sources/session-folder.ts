import { basename, dirname, join } from 'node:path';

/** A folder that contains a file with this name is a session directory. */
export const SESSION_FILE = 'conversation.jsonl';

export const METRICS_COPY_FILE = 'observability_metrics.json';

/** The path of the metrics copy in a session directory; null if the transcript is not in one. */
export function metricsPathBeside(transcript: string): string | null {
  return basename(transcript) === SESSION_FILE ? join(dirname(transcript), METRICS_COPY_FILE) : null;
}
