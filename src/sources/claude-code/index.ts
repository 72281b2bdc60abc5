import { asText, isObject, type JsonObject } from '../../base/json.ts';
import type { Format } from '../format.ts';
import { readFirstFieldValue } from '../input/records.ts';
import { defaultFolders, isAuxiliaryFile, relatedFileFinder, transcriptsForFolder } from './layout.ts';
import { readClaudeCode } from './read.ts';
import { BOOKKEEPING_RECORD_TYPES } from './record-types.ts';

function recognises(record: JsonObject): boolean {
  if (record.type === 'user' || record.type === 'assistant') {
    // The headless stream has the same messages, but no prompts and other rules for usage.
    return isObject(record.message) && ('sessionId' in record || !('session_id' in record));
  }
  return (
    BOOKKEEPING_RECORD_TYPES.has(asText(record.type)) &&
    ['sessionId', 'leafUuid', 'snapshot'].some((key) => key in record)
  );
}

export const claudeCode: Format = {
  id: 'claude-code',
  markerRegex: /"parentUuid":/,
  recognises,
  read: readClaudeCode,
  workingFolder: (path: string): string | null => readFirstFieldValue('cwd', path),
  defaultFolders,
  relatedFileFinder,
  transcriptsForFolder,
  isAuxiliaryFile,
};
