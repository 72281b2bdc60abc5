import * as z from 'zod';
import { asObject, asObjects, asText, parseJson } from '../base/json.ts';
import type { Endpoint } from './client.ts';

/** Transcript text goes in `data`, already redacted, and is sent as JSON apart from the instructions. */
export interface Question<Answer> {
  instructions: string;
  data: unknown;
  answer: z.ZodType<Answer>;
}

/** Null for a refusal, or a reply that does not fit the schema. A failure of the endpoint throws. */
export async function ask<Answer>(
  endpoint: Endpoint,
  model: string,
  { instructions, data, answer }: Question<Answer>,
): Promise<Answer | null> {
  const reply = await endpoint.send((client) =>
    client.chat.completions.create({
      model,
      messages: [
        { role: 'system', content: instructions },
        { role: 'user', content: JSON.stringify(data) },
      ],
      response_format: {
        type: 'json_schema',
        json_schema: { name: 'answer', strict: true, schema: z.toJSONSchema(answer, { target: 'draft-7' }) },
      },
    }),
  );
  const [choice] = asObjects(asObject(reply).choices);
  if (!choice) throw endpoint.failure('not an OpenAI-compatible reply (it has no choices)');
  return answer.safeParse(parseJson(asText(asObject(choice.message).content))).data ?? null;
}
