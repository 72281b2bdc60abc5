import * as z from 'zod';
import { byComponent } from '../scoring/formulas.ts';
import { OUTCOMES } from '../tasks/task.ts';

/** Later releases may add keys at the end, but must not change existing ones. */
export const ROW_VERSION = 1;

const count = z.int().min(0);
const figure = z.number().min(0).nullable();
const score = z.number().min(0).max(1);
const name = z.string().nullable();
const time = z.iso.datetime();

const origin = {
  session_id: z.string().describe("The log's own id, which two sessions can share."),
  project: name,
  agent: z.string(),
  agent_version: name,
  model: name.describe('The model that answered most.'),
  started_at: time,
};

const figures = {
  ...byComponent(() => score.nullable()),
  pushback_count: count,
  frustration_count: count,
  positive_count: count,
  interruptions: count,
  rejections: count,
  tool_calls: count,
  failed_tool_calls: count,
  unrecorded_statuses: count.describe('Steps of which the log does not say whether they failed.'),
  tokens_used: figure.describe('What the work added to the context.'),
  wall_time: figure.describe("The agent's working time, in seconds."),
  input_tokens: figure,
  cache_write_tokens: figure,
  cache_read_tokens: figure,
  output_tokens: figure,
  output_is_lower_bound: z.boolean(),
  cost_usd: z.number().nullable(),
  antipatterns_detected: z.array(z.string()),
  scoring_version: z.int(),
  profile: z.string(),
  embedder: z.string(),
  user_intent: z.string().describe('The opening message. Empty under --no-text.'),
  source: z.string().describe("The transcript's path. Only its name under --no-text."),
};

export const sessionRowSchema = z.object({
  schema_version: z.literal(ROW_VERSION),
  id: z.string().describe('Names one session, the same on every machine.'),
  ...origin,
  ended_at: time,
  session_average_fitness: score.describe('The mean over the tasks that are counted.'),
  tasks: count,
  tasks_with_pushback: count,
  verified_tasks: count,
  unverified_tasks: count,
  failed_tasks: count,
  ...figures,
});

export const taskRowSchema = z.object({
  schema_version: z.literal(ROW_VERSION),
  id: z.string().describe('Names one task, the same on every machine.'),
  session: z.string().describe("The id of its session's row."),
  task: count.describe('Its place in the session, from 1.'),
  ...origin,
  overall_fitness: score,
  outcome: z.enum(OUTCOMES),
  outcome_reason: z.string(),
  problems: z.array(z.string()).describe('What went wrong, gravest first. It quotes no transcript.'),
  ...figures,
  line: count,
});

export type SessionRow = z.infer<typeof sessionRowSchema>;
export type TaskRow = z.infer<typeof taskRowSchema>;
export type Row = SessionRow | TaskRow;
export type RowFigures = Pick<SessionRow, keyof typeof figures>;
export type RowOrigin = Pick<SessionRow, keyof typeof origin>;
