import { asString, asText } from '../../base/json.ts';
import { readRecords } from '../input/records.ts';
import { timeOf } from '../times.ts';

/** One line of gptme's `friction-ledger.jsonl`. */
export interface LedgerEntry {
  line: number;
  time: number;
  message: string;
  workspace: string | null;
  harness: string | null;
  owner: string | null;
  sessionId: string | null;
  model: string | null;
}

export interface Ledger {
  entries: LedgerEntry[];
  skipped: { line: number; cause: string }[];
}

export function readLedger(path: string): Ledger {
  const ledger: Ledger = { entries: [], skipped: [] };
  for (const entry of readRecords(path)) {
    const { line, record } = entry;
    const [time, message] = [timeOf(record?.timestamp), asText(record?.message).trim()];
    if (record === null) ledger.skipped.push({ line, cause: entry.isUtf8 ? 'not a JSON object' : 'not UTF-8' });
    else if (message === '') ledger.skipped.push({ line, cause: 'no "message"' });
    else if (time === null) ledger.skipped.push({ line, cause: 'no usable "timestamp"' });
    else
      ledger.entries.push({
        line,
        time,
        message,
        workspace: asString(record.workspace),
        harness: asString(record.harness),
        owner: asString(record.resolution_owner),
        sessionId: asString(record.session_id),
        model: asString(record.model),
      });
  }
  return ledger;
}
