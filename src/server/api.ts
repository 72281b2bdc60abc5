import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import { REPORT_GROUPINGS } from '../analysis/groupings.ts';
import { SESSION_SORT_VALUES } from '../analysis/rows.ts';
import { GROUP_NAME_GETTERS, type Grouping } from '../analysis/session-work.ts';
import { formatNames, plural } from '../base/excerpt.ts';
import { REWARD_SOURCES, vitals } from '../features/agent/index.ts';
import { getEfficiency } from '../features/efficiency/index.ts';
import { listSessionPage, type SessionPage } from '../features/export/index.ts';
import { listFailures, PATTERN_STATES } from '../features/failures/index.ts';
import { healthReport } from '../features/health/index.ts';
import { toReceipt } from '../features/receipt/index.ts';
import { searchSessions } from '../features/search/index.ts';
import { detectDrift } from '../features/trends/index.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import type { ReportOptions } from '../query/report.ts';
import { findSessionById, type SessionLookupResult } from '../query/session-by-id.ts';
import { DEFAULT_SEARCH_LIMIT } from '../search/matches.ts';
import {
  filterParamsSchema,
  pagedParamsSchema,
  searchParamsSchema,
  sessionIdParamsSchema,
  wholeNumberSchema,
} from './parameters.ts';
import type { RESPONSE_SCHEMAS } from './response-schemas.ts';

export interface Route<Parameters extends z.ZodObject = z.ZodObject> {
  path: string;
  summary: string;
  parameters: Parameters;
  responseSchema: keyof typeof RESPONSE_SCHEMAS;
  /** `serverOptions` holds the flags that the server was started with. Request parameters can narrow them. */
  handle(parameters: z.output<Parameters>, serverOptions: ReportOptions): Promise<object>;
}

function defineRoute<Parameters extends z.ZodObject>(definition: Route<Parameters>): Route {
  return definition;
}

function describePage(total: number, limit: number, offset: number): object {
  return { total, limit, offset, next_offset: offset + limit < total ? offset + limit : null };
}

export async function requireSession(
  id: string,
  serverOptions: ReportOptions,
  { forReceipt = false }: { forReceipt?: boolean } = {},
): Promise<{ id: string; session: SessionMetrics } & Pick<SessionLookupResult, 'target' | 'spendAndShipping'>> {
  const { ids, session, ...rest } = await findSessionById(id, serverOptions, forReceipt);
  if (session) return { id: ids[0] as string, session, ...rest };
  if (ids.length === 0) throw new HTTPException(404, { message: 'no session has this id' });
  throw new HTTPException(409, {
    message: `the id matches ${plural(ids.length, 'session')}; give one of ${formatNames(ids)}`,
  });
}

export const ROUTES: Route[] = [
  defineRoute({
    path: '/api/health',
    summary: 'What "obs health-report --json" prints. 30 days by default.',
    parameters: filterParamsSchema.extend({
      by: z.enum(REPORT_GROUPINGS).optional().describe('Adds a row for each of these groups.'),
    }),
    responseSchema: 'Health',
    handle: (parameters, serverOptions) => healthReport({ ...serverOptions, ...parameters }),
  }),
  defineRoute({
    path: '/api/sessions',
    summary: 'The rows of "obs export", newest first. All history by default.',
    parameters: pagedParamsSchema.extend({
      sort: z
        .enum(Object.keys(SESSION_SORT_VALUES) as SessionPage['sort'][])
        .default('started_at')
        .describe('Unknown values come last.'),
      order: z.enum(['asc', 'desc']).default('desc'),
    }),
    responseSchema: 'Sessions',
    async handle({ limit, offset, sort, order, ...filters }, serverOptions) {
      const list = await listSessionPage({ ...serverOptions, ...filters }, { limit, offset, sort, order });
      return { ...list, ...describePage(list.total_sessions, limit, offset) };
    },
  }),
  defineRoute({
    path: '/api/sessions/:id',
    summary: 'A session\'s metrics, as "obs score --json" lists them.',
    parameters: sessionIdParamsSchema,
    responseSchema: 'Session',
    handle: async ({ id }, serverOptions) => (await requireSession(id, serverOptions)).session,
  }),
  defineRoute({
    path: '/api/sessions/:id/receipt',
    summary: 'What "obs receipt --json" prints.',
    parameters: sessionIdParamsSchema.extend({
      task: wholeNumberSchema(1, Number.MAX_SAFE_INTEGER).optional().describe('Only this task, counting from 1.'),
    }),
    responseSchema: 'Receipt',
    async handle({ id, task }, serverOptions) {
      const { session, spendAndShipping } = await requireSession(id, serverOptions, { forReceipt: true });
      const { length } = session.task_metrics;
      if ((task ?? 0) > length) throw new HTTPException(404, { message: `this session has ${plural(length, 'task')}` });
      return toReceipt(session, task, spendAndShipping);
    },
  }),
  defineRoute({
    path: '/api/search',
    summary: 'What "obs search --json" prints. All history by default.',
    parameters: searchParamsSchema.extend({
      limit: wholeNumberSchema(1, DEFAULT_SEARCH_LIMIT).optional().describe('The most sessions in the answer.'),
    }),
    responseSchema: 'Search',
    handle: ({ q, ...parameters }, serverOptions) => searchSessions(q, { ...serverOptions, ...parameters }),
  }),
  defineRoute({
    path: '/api/efficiency',
    summary: 'What "obs efficiency --json" prints. 30 days by default.',
    parameters: filterParamsSchema,
    responseSchema: 'Efficiency',
    handle: (parameters, serverOptions) => getEfficiency({ ...serverOptions, ...parameters }),
  }),
  defineRoute({
    path: '/api/drift',
    summary: 'What "obs drift --json" prints. 30 days by default.',
    parameters: filterParamsSchema.extend({
      by: z
        .enum(Object.keys(GROUP_NAME_GETTERS) as Grouping[])
        .optional()
        .describe('The groups to show a trend for.'),
    }),
    responseSchema: 'Drift',
    handle: (parameters, serverOptions) => detectDrift({ ...serverOptions, ...parameters }),
  }),
  defineRoute({
    path: '/api/failures',
    summary: 'What "obs failures list --json" prints, a page of patterns at a time. All history by default.',
    parameters: pagedParamsSchema.extend({
      state: z.enum(PATTERN_STATES).optional().describe('Only patterns in this state.'),
    }),
    responseSchema: 'Failures',
    async handle({ limit, offset, ...filters }, serverOptions) {
      const list = await listFailures({ ...serverOptions, ...filters, limit: offset + limit });
      return { ...list, patterns: list.patterns.slice(offset), ...describePage(list.total_patterns, limit, offset) };
    },
  }),
  defineRoute({
    path: '/api/vitals',
    summary: 'What "obs agent vitals --json" prints.',
    parameters: filterParamsSchema.extend({
      reward: z.enum(REWARD_SOURCES).optional().describe('What counts as the reward.'),
    }),
    responseSchema: 'Vitals',
    handle: (parameters, serverOptions) => vitals({ ...serverOptions, ...parameters }),
  }),
];
