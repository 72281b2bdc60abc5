import { asObjects, type JsonObject } from '../../base/json.ts';
import type { Format } from '../format.ts';
import { readFirstFieldValue } from '../input/records.ts';
import { roleOf } from './messages.ts';
import { MESSAGE_LIST_KEYS, readChat } from './read.ts';
import { extractRequestMessages } from './requests.ts';

function isMessage(record: JsonObject): boolean {
  return ['user', 'assistant'].includes(roleOf(record)) && ('content' in record || 'tool_calls' in record);
}

export const chat: Format = {
  id: 'chat',
  isFallback: true,
  recognises: (record: JsonObject): boolean =>
    [
      record,
      ...MESSAGE_LIST_KEYS.flatMap((key) => asObjects(record[key])),
      ...(extractRequestMessages(record) ?? []),
    ].some(isMessage),
  read: readChat,
  workingFolder: (path: string): string | null => readFirstFieldValue('cwd', path),
};
