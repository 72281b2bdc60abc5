import { asNonEmptyString, asObject, asText, type JsonObject } from '../../base/json.ts';
import type { Format } from '../format.ts';
import { extractSessionMeta } from './items.ts';
import { defaultFolders, isAuxiliaryFile, readSessionMeta, relatedFileFinder } from './layout.ts';
import { readThread } from './thread.ts';

export const codex: Format = {
  id: 'codex',
  markerRegex: /"type":\s*"(?:session_meta|response_item)"/,
  recognises: (record: JsonObject): boolean =>
    extractSessionMeta(record) !== null ||
    (/^(?:response_item|event_msg)$/.test(asText(record.type)) && 'type' in asObject(record.payload)),
  read: readThread,
  workingFolder: (path: string): string | null => asNonEmptyString(readSessionMeta(path)?.cwd),
  defaultFolders,
  relatedFileFinder,
  isAuxiliaryFile,
};
