import * as z from 'zod';
import { byComponent } from '../scoring/formulas.ts';
import { OUTCOMES } from '../tasks/task.ts';

/** Later releases may add keys at the end, but must not change existing ones. */
export const ROW_SCHEMA_VERSION = 1;

const countSchema = z.int().min(0);
const nullableAmountSchema = z.number().min(0).nullable();
const scoreSchema = z.number().min(0).max(1);
const nullableNameSchema = z.string().nullable();
const timestampSchema = z.iso.datetime();

const originFieldSchemas = {
  session_id: z.string().describe("The log's own id, which two sessions can share."),
  project: nullableNameSchema,
  agent: z.string(),
  agent_version: nullableNameSchema,
  model: nullableNameSchema.describe('The model that answered most.'),
  started_at: timestampSchema,
};

const metricFieldSchemas = {
  ...byComponent(() => scoreSchema.nullable()),
  pushback_count: countSchema,
  frustration_count: countSchema,
  positive_count: countSchema,
  interruptions: countSchema,
  rejections: countSchema,
  tool_calls: countSchema,
  failed_tool_calls: countSchema,
  unrecorded_statuses: countSchema.describe('Steps of which the log does not say whether they failed.'),
  tokens_used: nullableAmountSchema.describe('What the work added to the context.'),
  wall_time: nullableAmountSchema.describe("The agent's working time, in seconds."),
  input_tokens: nullableAmountSchema,
  cache_write_tokens: nullableAmountSchema,
  cache_read_tokens: nullableAmountSchema,
  output_tokens: nullableAmountSchema,
  output_is_lower_bound: z.boolean(),
  cost_usd: z.number().nullable(),
  antipatterns_detected: z.array(z.string()),
  scoring_version: z.int(),
  profile: z.string(),
  embedder: z.string(),
  user_intent: z.string().describe('The opening message. Empty under --no-text.'),
  source: z.string().describe("The transcript's path. Only its name under --no-text."),
};

const spendPersonAndBranchFieldSchemas = {
  spend_usd: nullableAmountSchema.describe('The value of its billed tokens at API prices.'),
  spend_is_lower_bound: z.boolean(),
  spend_estimated_usd: z.number().min(0).describe('The part of spend_usd that is an estimate.'),
  unpriced_tokens: z.number().min(0).describe('The billed tokens that spend_usd leaves out.'),
  person: nullableNameSchema.describe('As given to "obs score --person".'),
  branch: nullableNameSchema.describe('The git branch of most of the tasks.'),
};

export const sessionRowSchema = z.object({
  schema_version: z.literal(ROW_SCHEMA_VERSION),
  id: z.string().describe('Names one session, the same on every machine.'),
  ...originFieldSchemas,
  ended_at: timestampSchema,
  session_average_fitness: scoreSchema.describe('The mean over the tasks that are counted.'),
  tasks: countSchema,
  tasks_with_pushback: countSchema,
  verified_tasks: countSchema,
  unverified_tasks: countSchema,
  failed_tasks: countSchema,
  ...metricFieldSchemas,
  ...spendPersonAndBranchFieldSchemas,
});

export const taskRowSchema = z.object({
  schema_version: z.literal(ROW_SCHEMA_VERSION),
  id: z.string().describe('Names one task, the same on every machine.'),
  session: z.string().describe("The id of its session's row."),
  task: countSchema.describe('Its place in the session, from 1.'),
  ...originFieldSchemas,
  overall_fitness: scoreSchema,
  outcome: z.enum(OUTCOMES),
  outcome_reason: z.string(),
  problems: z.array(z.string()).describe('What went wrong, most serious first. It quotes no transcript.'),
  ...metricFieldSchemas,
  line: countSchema,
  ...spendPersonAndBranchFieldSchemas,
});

export type SessionRow = z.infer<typeof sessionRowSchema>;
export type TaskRow = z.infer<typeof taskRowSchema>;
export type Row = SessionRow | TaskRow;
export type RowMetricFields = Pick<SessionRow, keyof typeof metricFieldSchemas>;
export type RowOriginFields = Pick<SessionRow, keyof typeof originFieldSchemas>;
export type RowSpendPersonAndBranchFields = Pick<SessionRow, keyof typeof spendPersonAndBranchFieldSchemas>;
