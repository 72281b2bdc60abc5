import * as z from 'zod';
import { UserError } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { type Message, ROLES, type Role, SIGNALS, type Signal } from './signal.ts';

export interface LabelledMessageLine {
  message: Message;
  label: { signal: Signal; role?: Role; opens?: boolean };
}

const optionalBooleanSchema = z
  .union([z.boolean(), z.literal([0, 1]).transform(Boolean)], { error: 'give true or false' })
  .nullish();
const messageLineSchema = z.object({
  text: z.string(),
  first: optionalBooleanSchema,
  previous_reply: z.string().nullish(),
});
const signalNameSchema = z.string().trim().toLowerCase().pipe(z.enum(SIGNALS));
const roleNameSchema = z.string().trim().toLowerCase().pipe(z.enum(ROLES));
const labelledLineSchema = messageLineSchema.extend({
  signal: signalNameSchema,
  role: roleNameSchema.nullish(),
  opens: optionalBooleanSchema,
});

function parseJsonLine<Fields>(line: string, schema: z.ZodType<Fields>): Fields {
  const value = parseJson(line);
  if (value === undefined) throw new UserError('not valid JSON');
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const field = error.issues[0]?.path.join('.');
  throw new UserError(field ? `"${field}": ${error.issues[0]?.message}` : 'not a JSON object');
}

export function messageWithoutContext(text: string): Message {
  return { text, first: false, previousReply: '' };
}

/**
 * Reads one message per line. A line that includes context is treated as following the previous line in a conversation.
 */
export class MessageLineReader {
  private previous: string | undefined;

  /**
   * A line that starts with `{` must be JSON of the form `{text, first?, previous_reply?}`. Any other line is the
   * message text.
   */
  read(line: string): Message {
    return this.buildNextMessage(line.startsWith('{') ? parseJsonLine(line, messageLineSchema) : { text: line });
  }

  readLabelled(line: string): LabelledMessageLine {
    const { signal, role, opens, ...fields } = parseJsonLine(line, labelledLineSchema);
    return {
      message: this.buildNextMessage(fields),
      label: { signal, role: role ?? undefined, opens: opens ?? undefined },
    };
  }

  private buildNextMessage({ text, first, previous_reply }: z.infer<typeof messageLineSchema>): Message {
    const follows = !first && (first === false || typeof previous_reply === 'string');
    const previousMessage = follows ? this.previous : undefined;
    this.previous = text;
    return { text, first: first ?? false, previousReply: previous_reply ?? '', previousMessage };
  }
}
