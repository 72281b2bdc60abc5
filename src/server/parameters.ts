import type { HonoRequest } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import { MAX_WINDOW_DAYS } from '../analysis/window.ts';
import { MAX_QUERY_LENGTH } from '../search/query.ts';

const MAX_PAGE_SIZE = 1000;
const DEFAULT_PAGE_SIZE = 100;

/** Accepts digits only. `Number` alone would also accept "", "0x10" and "1e3". */
export function wholeNumberSchema(min: number, max: number): z.ZodType<number> {
  const error = `give a whole number from ${min} to ${max}`;
  return z.preprocess(
    (text) => (/^\d+$/.test(String(text)) ? Number(text) : text),
    z.int({ error }).min(min, error).max(max, error),
  );
}

const nameSchema = z.string().min(1, 'it cannot be empty').max(1000);

const windowParamsSchema = z.strictObject({
  days: wholeNumberSchema(1, MAX_WINDOW_DAYS).optional().describe("The window's length."),
  until: z.iso
    .date('give a date like 2026-01-31')
    .regex(/^[1-9]/, 'give a year from 1000 on')
    .optional()
    .describe("The window's last local day; today by default."),
});

export const filterParamsSchema = windowParamsSchema.extend({
  project: nameSchema.optional().describe('Only this project.'),
  agent: nameSchema.optional().describe('Only this agent.'),
  model: nameSchema.optional().describe('Only this model, or those with this in their name.'),
});

export const pagedParamsSchema = filterParamsSchema.extend({
  limit: wholeNumberSchema(1, MAX_PAGE_SIZE).default(DEFAULT_PAGE_SIZE).describe('The most items in the answer.'),
  offset: wholeNumberSchema(0, Number.MAX_SAFE_INTEGER).default(0).describe('How many items to skip.'),
});

export const searchParamsSchema = filterParamsSchema.extend({
  q: z
    .string()
    .trim()
    .min(1, 'it cannot be empty')
    .max(MAX_QUERY_LENGTH, `give at most ${MAX_QUERY_LENGTH} characters`)
    .describe('The words to search for, or an id.'),
});

export const sessionIdParamsSchema = z.strictObject({
  id: nameSchema.describe("A row's id or a session_id, or at least the first four characters of one. Never a path."),
});

/** Rejects unknown parameters. Otherwise a mistyped filter would silently return unfiltered results. */
export function parseParameters<Schema extends z.ZodObject>(request: HonoRequest, schema: Schema): z.output<Schema> {
  const badRequest = (message: string): HTTPException => new HTTPException(400, { message });
  const [inPath, given] = [request.param(), new Set<string>()];
  const query = new URL(request.url).searchParams;
  query.delete('token');
  const known = Object.keys(schema.shape).filter((key) => !(key in inPath));
  for (const key of query.keys()) {
    if (!known.includes(key)) throw badRequest(`${key}: no such parameter; this takes ${known.join(', ') || 'none'}`);
    if (given.has(key)) throw badRequest(`${key}: given more than once`);
    given.add(key);
  }
  const { data, error } = schema.safeParse({ ...Object.fromEntries(query), ...inPath });
  if (error) throw badRequest(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '));
  return data;
}
