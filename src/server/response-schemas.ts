import * as z from 'zod';
import { sessionRowSchema } from '../analysis/row-schema.ts';
import { STATES } from '../features/failures/index.ts';
import { metricsSchema, scorerSchema } from '../metrics/schema.ts';

// Schemas for the OpenAPI document. They list only the most used keys; the docs cover the rest, and releases may add
// more.

const count = z.int().min(0);
const nullableNumber = z.number().nullable();
const nullableString = z.string().nullable();
const anyObject = z.looseObject({});
const names = z.array(z.string());

const report = z.looseObject({
  window: z.looseObject({ days: count, from: z.string(), until: z.string() }),
  filters: anyObject,
  scorer: scorerSchema,
  total_sessions: count,
  total_tasks: count,
  newest_task: nullableString,
  known: z.looseObject({ projects: names, agents: names, models: names }),
  notes: names,
  errors: z.array(z.looseObject({ path: z.string(), message: z.string() })),
  complete: z.boolean(),
});

const paged = report.extend({
  total: count.describe('The items on all pages.'),
  limit: count,
  offset: count,
  next_offset: count.nullable().describe('Null on the last page.'),
});

const trend = z.looseObject({
  by: z.string(),
  group: z.string(),
  metric: z.string(),
  status: z.enum(['improving', 'stable', 'degrading', 'insufficient_data']),
  slope: nullableNumber,
  r_squared: nullableNumber,
  p_value: nullableNumber,
  n: count,
});

const charted = trend.extend({
  points: z.array(z.looseObject({ date: z.string(), sessions: count, value: z.number() })),
});
const alerts = z.array(z.looseObject({ message: z.string(), by: z.string(), group: z.string(), metric: z.string() }));
const pattern = z.looseObject({
  id: z.string(),
  title: z.string(),
  kind: nullableString,
  state: z.enum(STATES),
  count,
  sessions: count,
});
const occurrence = z.looseObject({ session_id: nullableString, line: nullableNumber, text: z.string() });
const distribution = z.looseObject({
  n: count,
  total: nullableNumber,
  mean: nullableNumber,
  median: nullableNumber,
  p95: nullableNumber,
});
const billed = metricsSchema.shape.totals.shape.tokens;
const receiptTask = metricsSchema.shape.task_metrics.element
  .omit({ responses: true })
  .extend({ number: count, billed_tokens: billed, arithmetic: anyObject });

export const RESPONSE_SCHEMAS = {
  Health: report.extend({
    target: z.number(),
    alerts,
    avg_fitness: nullableNumber,
    avg_tokens: nullableNumber,
    avg_wall_time: nullableNumber,
    conformance: nullableNumber,
    frustration_rate: nullableNumber,
    pushback_rate: nullableNumber,
    positive_rate: nullableNumber,
    billed_tokens: billed,
    common_antipatterns: z.array(z.looseObject({ id: z.string(), count })),
    failure_patterns: z.array(pattern),
    health_trend: trend,
    drift: z.array(trend),
    recommendations: names,
  }),
  Sessions: paged.extend({ sessions: z.array(sessionRowSchema) }),
  Session: metricsSchema,
  Receipt: metricsSchema
    .omit({ task_metrics: true, overhead_responses: true })
    .extend({ total_tasks: count, tasks: z.array(receiptTask) }),
  Efficiency: report.extend({
    tokens_per_run: distribution,
    tokens_per_task: distribution,
    tokens_per_step: distribution,
    billed_tokens: billed,
    cache_hit_share: nullableNumber,
    by_tool: z.array(anyObject),
    by_model: z.array(anyObject),
    waste: anyObject,
  }),
  Drift: report.extend({ by: nullableString, alerts, overall: z.array(charted), drift: z.array(charted) }),
  Failures: paged.extend({
    patterns: z.array(pattern.extend({ occurrences: z.array(occurrence) })),
    total_entries: count,
  }),
  Vitals: report.extend({
    usage: anyObject,
    lessons: z.array(anyObject),
    plateau: anyObject,
    pull_requests: anyObject,
    friction: anyObject,
    grades: anyObject.nullable(),
  }),
  Error: z.looseObject({ error: z.string() }),
};
