import { basename, dirname, join } from 'node:path';

/** A folder that contains a file with this name is a session directory. */
export const CONVERSATION_FILE_NAME = 'conversation.jsonl';

export const METRICS_COPY_FILE_NAME = 'observability_metrics.json';

/** The path of the metrics copy in a session directory; null if the transcript is not in one. */
export function metricsPathBeside(transcript: string): string | null {
  return basename(transcript) === CONVERSATION_FILE_NAME ? join(dirname(transcript), METRICS_COPY_FILE_NAME) : null;
}
