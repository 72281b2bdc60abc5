import * as z from 'zod';

export const categoryNameSchema = z
  .string()
  .regex(/^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{M}\d_-]{0,31}$/u, 'use up to 32 lower-case letters, digits, _ and -');

const tokenLimitSchema = z.int().positive();

export const agentSettingsSchema = z.object({
  categories: z
    .array(categoryNameSchema)
    .describe('Your own kinds of work, beside code, research, content and cleanup.'),
  half_life_days: z.number().positive().nullable().describe('A session this old counts half; null for no decay.'),
  plateau_share: z
    .number()
    .gt(0)
    .max(1)
    .describe('A category above this share of recent sessions is left out; 1 for never.'),
  plateau_sessions: z.int().min(2).max(100).describe('How many sessions are the recent ones.'),
  usage_limits: z
    .record(
      z.string().min(1),
      z.strictObject({ five_hour_tokens: tokenLimitSchema, weekly_tokens: tokenLimitSchema }).partial(),
    )
    .describe('By agent: the tokens that your plan allows, not counting cache reads.'),
});

export type AgentSettings = z.infer<typeof agentSettingsSchema>;

export const AGENT_DEFAULTS: AgentSettings = {
  categories: [],
  half_life_days: 60,
  plateau_share: 0.7,
  plateau_sessions: 10,
  usage_limits: {},
};
