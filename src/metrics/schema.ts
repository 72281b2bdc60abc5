import * as z from 'zod';
import { ASSERTION_STATUSES } from '../assertions/assertion.ts';
import { COMMAND_FAULTS } from '../lessons/corrected-commands.ts';
import { COMPONENTS } from '../scoring/formulas.ts';
import { PROFILES } from '../scoring/profile.ts';
import { UNPARSED_CAUSES } from '../session/invocation.ts';
import { GUIDANCE_KINDS } from '../session/metadata.ts';
import { STEP_STATUSES, TOOL_KINDS } from '../session/session.ts';
import { RESULT_ORIGINS } from '../session/test-results.ts';
import { LABELLERS, SIGNALS } from '../signals/signal.ts';
import { CATEGORIES } from '../tasks/category.ts';
import { OUTCOMES } from '../tasks/task.ts';

export const SCHEMA_VERSION = 1;

const count = z.int().min(0);
const amount = z.number().min(0);
const share = z.number().min(0).max(1);
const time = z.iso.datetime({ offset: true });
const digest = z.string().regex(/^[0-9a-f]{16}$/);
const nullableAmount = amount.nullable();
const baseline = z.object({ base: z.number().positive(), exponent: amount });

/**
 * Each response's billed tokens, as [input, cache write, cache read, output]. Reports deduplicate these across files.
 */
const responses = z.array(
  z.object({
    id: digest,
    tokens: z.tuple([nullableAmount, nullableAmount, nullableAmount, nullableAmount]).nullable(),
    epoch_seconds: count.optional(),
  }),
);

const step = z.object({
  tool: z.string(),
  kind: z.enum(TOOL_KINDS),
  description: z.string(),
  status: z.enum(STEP_STATUSES),
  line: count,
  log: z.string().optional(),
  sub_agent: z.literal(true).optional(),
  status_unrecorded: z.literal(true).optional(),
  repeat: z.literal(true).optional(),
  check: z.enum(['passed', 'failed']).optional(),
  seconds: amount.nullable(),
  tokens: amount.nullable(),
});

const signal = z.object({
  id: digest,
  text: z.string(),
  signal: z.enum(SIGNALS),
  confidence: share,
  labelled_by: z.enum(LABELLERS).optional(),
  probabilities: z.record(z.enum(SIGNALS), share),
  previous_reply: z.string().optional(),
  line: count,
  productive_steps_before: count,
});

const finding = z.object({
  id: z.string(),
  message: z.string(),
  subject: z.string(),
  lines: z.array(count),
  log: z.string().optional(),
  actual: z.number(),
  limit: z.number(),
  advice: z.string(),
});

/** `custom_rules` lists the ids of the rules that the unparsed part of the command may have broken. */
const unparsedCommand = z.object({
  cause: z.enum(UNPARSED_CAUSES),
  line: count,
  log: z.string().optional(),
  custom_rules: z.array(z.string()),
});

const lessonFacts = z.object({
  messages: z.array(z.object({ id: digest, line: count, at: time.nullable(), sentences: z.array(z.string()) })),
  corrected_commands: z.array(
    z.object({
      failed: z.string(),
      worked: z.string(),
      fault: z.enum(COMMAND_FAULTS),
      line: count,
      log: z.string().optional(),
    }),
  ),
  programs: z.array(z.string()),
});

const work = z.object({
  category: z.enum(CATEGORIES).nullable(),
  files_changed: count,
  self_corrections: z.array(z.object({ after_line: count.nullable(), asked: z.boolean() })),
});

const limit = z.object({
  name: z.string().nullable(),
  window_minutes: z.number().positive(),
  used_percent: amount,
  at: time,
  resets_at: time.nullable(),
});

/** The task's outcome according to the log alone. External test results can override it. */
const logOutcome = z.object({
  reason: z.string(),
  why: z.string(),
  line: count,
  log: z.string().optional(),
  only_needs_tests: z.literal(true).optional(),
});

const testResults = z.object({
  from: z.enum(RESULT_ORIGINS),
  passed: z.boolean(),
  files: z.array(z.string()),
  tests: count.nullable(),
  failed: count.nullable(),
});

const task = z.object({
  id: digest,
  user_intent: z.string(),
  line: count,
  started_at: time,
  model: z.string().nullable(),
  outcome: z.enum(OUTCOMES),
  outcome_reason: z.string(),
  attended: z.boolean().optional(),
  log_outcome: logOutcome.optional(),
  overall_fitness: share,
  intent_alignment: share,
  semantic_similarity: share.nullable(),
  token_efficiency: share.nullable(),
  time_efficiency: share.nullable(),
  user_satisfaction: share,
  pattern_novelty: share,
  tokens_used: amount.nullable(),
  step_tokens: amount.nullable(),
  baseline_tokens: amount,
  wall_time: amount.nullable(),
  baseline_seconds: amount,
  cost_usd: z.number().nullable(),
  tool_calls: count,
  failed_tool_calls: count,
  unrecorded_statuses: count.optional(),
  productive_steps: count,
  useful_steps: count,
  interruptions: count,
  rejections: count,
  frustration_count: count,
  pushback_count: count,
  positive_count: count,
  antipatterns_detected: z.array(z.string()),
  findings: z.array(finding),
  unparsed_commands: z.array(unparsedCommand).optional(),
  user_signals: z.array(signal),
  execution_trace: z.array(step),
  lesson_facts: lessonFacts,
  work,
  resumes: z.array(z.object({ line: count, pause_seconds: amount, tokens: amount })),
  responses,
});

const assertionResult = z.object({
  id: digest,
  status: z.enum(ASSERTION_STATUSES),
  reason: z.string(),
  line: count.optional(),
  log: z.string().optional(),
});

/** A custom rule that was removed from the settings, with the first step that broke it in each task. */
const earlierRule = z.object({
  rule: z.record(z.string(), z.unknown()),
  breaches: z.array(z.object({ task: digest, line: count, log: z.string().optional(), message: z.string() })),
});

export const scorerSchema = z.object({
  version: z.int(),
  profile: z.enum(PROFILES),
  embedder: z.string(),
  classifier: z.string(),
  weights: z.record(z.enum(COMPONENTS), share),
  baselines: z.object({ tokens: baseline, seconds: baseline }),
  rules: z.record(z.string(), z.unknown()),
});

export const metricsSchema = z.object({
  schema_version: z.literal(SCHEMA_VERSION),
  session_id: z.string(),
  session_key: digest,
  parent_session_id: z.string().nullable(),
  agent: z.string(),
  agent_version: z.string().nullable(),
  format: z.string(),
  project: z.string().nullable(),
  project_path: z.string().nullable(),
  source: z.string(),
  started_at: time,
  ended_at: time,
  time_source: z.enum(['log', 'file']),
  scorer: scorerSchema,
  session_average_fitness: share.nullable(),
  totals: z.object({
    human_messages: count,
    tool_calls: count,
    failed_tool_calls: count,
    interruptions: count,
    rejections: count,
    records: count,
    malformed_lines: count,
    unknown_records: count,
    unknown_record_types: z.record(z.string(), count).optional(),
    unrecorded_statuses: count.optional(),
    missing_sub_agent_logs: count,
    tokens: z.object({
      input: amount.nullable(),
      cache_write: amount.nullable(),
      cache_read: amount.nullable(),
      output: amount.nullable(),
    }),
    output_is_lower_bound: z.boolean(),
    cost_usd: z.number().nullable(),
  }),
  test_results: testResults.optional(),
  unanswered_line: count.optional(),
  missing_log_lines: z.array(count).optional(),
  damaged_lines: z.array(z.object({ line: count, log: z.string().optional() })).optional(),
  assertions: z.array(assertionResult).optional(),
  earlier_rules: z.array(earlierRule).optional(),
  loaded: z.array(z.object({ kind: z.enum(GUIDANCE_KINDS), name: z.string() })).optional(),
  limits: z.array(limit).optional(),
  task_metrics: z.array(task),
  overhead_responses: responses,
});

export type SessionMetrics = z.infer<typeof metricsSchema>;
export type TaskMetrics = z.infer<typeof task>;
export type StepMetrics = z.infer<typeof step>;
export type SignalMetrics = z.infer<typeof signal>;
export type LessonFacts = z.infer<typeof lessonFacts>;
export type UsageLimit = z.infer<typeof limit>;
export type Finding = z.infer<typeof finding>;
export type Scorer = z.infer<typeof scorerSchema>;
export type BilledResponse = z.infer<typeof responses>[number];
export type BilledTokens = SessionMetrics['totals']['tokens'];

export interface BilledResponses extends Iterable<BilledResponse> {
  length: number;
}

/** What reports over many sessions need: everything but the steps and the facts for the failure corpus. */
export type TaskSummary = Omit<TaskMetrics, 'execution_trace' | 'lesson_facts' | 'responses'> & {
  responses: BilledResponses;
};
export type SessionSummary = Omit<SessionMetrics, 'task_metrics' | 'overhead_responses'> & {
  task_metrics: TaskSummary[];
  overhead_responses: BilledResponses;
};
