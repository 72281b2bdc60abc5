import { asNonEmptyString, asText } from '../../base/json.ts';
import { readRecords } from '../input/records.ts';
import { timeOf } from '../times.ts';

/** One line of gptme's `friction-ledger.jsonl`. */
export interface FrictionLogEntry {
  line: number;
  time: number;
  message: string;
  workspace: string | null;
  harness: string | null;
  owner: string | null;
  sessionId: string | null;
  model: string | null;
}

export interface FrictionLog {
  entries: FrictionLogEntry[];
  skipped: { line: number; cause: string }[];
}

export function readFrictionLog(path: string): FrictionLog {
  const log: FrictionLog = { entries: [], skipped: [] };
  for (const entry of readRecords(path)) {
    const { line, record } = entry;
    const [time, message] = [timeOf(record?.timestamp), asText(record?.message).trim()];
    if (record === null) log.skipped.push({ line, cause: entry.isUtf8 ? 'not a JSON object' : 'not UTF-8' });
    else if (message === '') log.skipped.push({ line, cause: 'no "message"' });
    else if (time === null) log.skipped.push({ line, cause: 'no usable "timestamp"' });
    else
      log.entries.push({
        line,
        time,
        message,
        workspace: asNonEmptyString(record.workspace),
        harness: asNonEmptyString(record.harness),
        owner: asNonEmptyString(record.resolution_owner),
        sessionId: asNonEmptyString(record.session_id),
        model: asNonEmptyString(record.model),
      });
  }
  return log;
}
