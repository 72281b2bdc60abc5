import type * as z from 'zod';
import { isSameJson, parseJson } from '../base/json.ts';

/** Some servers put the opening tag in the prompt, so that the reply has only the closing tag, at the start of a line. */
const REASONING_REGEX = /^(?:\s*<think(?:ing)?>.*?(?:<\/think(?:ing)?>|$)|.*?\n<\/think>)/s;
/** Strings are matched whole, because backticks inside them do not close the fence. */
const FENCED_OBJECT_REGEX = /(?:```|~~~)(?: ?\w+)?\s*(\{(?:"(?:[^"\\\n]|\\.)*"|[^"\\`~])*)(?=```|~~~|$)/g;

/**
 * Reads a model's JSON answer, which a server that ignores `response_format` may put after its reasoning or in a code
 * fence. Returns null if nothing fits the schema, or if two fences give different answers.
 */
export function parseAnswer<Answer>(reply: string, schema: z.ZodType<Answer>): Answer | null {
  const text = reply.replace(REASONING_REGEX, '').trim();
  const fenced = Array.from(text.matchAll(FENCED_OBJECT_REGEX), ([, json = '']) => json);
  const [answer = null, ...others] = [text, ...fenced].flatMap((json) => {
    const { success, data } = schema.safeParse(parseJson(json));
    return success ? [data] : [];
  });
  return others.every((other) => isSameJson(other, answer)) ? answer : null;
}
