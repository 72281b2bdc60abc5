import { z } from 'zod';
import { UserError } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import type { Message } from './signal.ts';

const messageLine = z.object({ text: z.string(), first: z.boolean().nullish(), previous_reply: z.string().nullish() });

/** A line that opens with a brace has to be `{text, first?, previous_reply?}`; any other line is the message itself. */
export function parseMessageLine(line: string): Message {
  if (!line.trimStart().startsWith('{')) return { text: line, first: false, previousReply: '' };
  const value = parseJson(line);
  if (value === undefined) throw new UserError('not valid JSON');
  const { data, error } = messageLine.safeParse(value);
  if (!data) throw new UserError(`"${error.issues[0]?.path.join('.')}": ${error.issues[0]?.message}`);
  return { text: data.text, first: data.first ?? false, previousReply: data.previous_reply ?? '' };
}
