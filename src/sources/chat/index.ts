import { asObjects, type JsonObject } from '../../base/json.ts';
import type { Format } from '../format.ts';
import { firstValueOf } from '../input/records.ts';
import { roleOf } from './messages.ts';
import { MESSAGE_LISTS, readChat } from './read.ts';
import { requestIn } from './requests.ts';

function isMessage(record: JsonObject): boolean {
  return ['user', 'assistant'].includes(roleOf(record)) && ('content' in record || 'tool_calls' in record);
}

export const chat: Format = {
  id: 'chat',
  isFallback: true,
  recognises: (record: JsonObject): boolean =>
    [record, ...MESSAGE_LISTS.flatMap((key) => asObjects(record[key])), ...(requestIn(record) ?? [])].some(isMessage),
  read: readChat,
  workingFolder: (path: string): string | null => firstValueOf('cwd', path),
};
