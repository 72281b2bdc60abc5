import type { JsonObject } from '../../base/json.ts';
import { blocksOf } from '../fields.ts';
import type { Format } from '../format.ts';
import { firstValueOf } from '../json-lines.ts';
import { readChat, roleOf } from './read.ts';

function recognises(record: JsonObject): boolean {
  if (!['user', 'assistant'].includes(roleOf(record))) return false;
  // Logs of OpenAI's Responses API also have roles, but keep their tool calls in records that this reader would miss.
  if (blocksOf(record.content).some((block) => block.type === 'input_text' || block.type === 'output_text'))
    return false;
  return 'content' in record || 'tool_calls' in record;
}

export const chat: Format = {
  id: 'chat',
  recognises,
  read: readChat,
  workingFolder: (path: string): string | null => firstValueOf('cwd', path),
};
