import { latestLimits } from '../../../analysis/plan-limits.ts';
import { groupBy } from '../../../base/group.ts';
import { round, totalOfKnown } from '../../../base/numbers.ts';
import type { AgentSettings } from '../../../config/agent-schema.ts';
import { billedAt, totalBilledTokens } from '../../../metrics/billing.ts';
import type { BilledResponse, BilledResponses, SessionSummary, UsageLimit } from '../../../metrics/schema.ts';
import { lacksSomeTokens } from '../../../prices/spend.ts';
import { FIVE_HOURS_MINUTES, WEEK_MINUTES } from '../../../session/metadata.ts';

const MINUTE_MS = 60_000;
/** Do not extrapolate usage until this share of the window has passed. */
const MIN_ELAPSED_SHARE = 0.2;

export interface WindowTokenUsage {
  /** Input, cache writes and output. Null if there was work but the logs record no tokens. */
  tokens: number | null;
  cache_read_tokens: number | null;
  tokens_per_hour: number | null;
  /** The limit from the settings, and the percentage of it that was used. */
  limit_tokens: number | null;
  used_percent: number | null;
}

export interface ReportedLimit extends UsageLimit {
  /** When usage will reach 100% at the current rate, if that is before the reset. */
  runs_out_at: string | null;
}

export interface AgentUsage {
  agent: string;
  five_hours: WindowTokenUsage;
  week: WindowTokenUsage;
  /** True if some logs omit part of the billed tokens. */
  is_lower_bound: boolean;
  /** The provider's latest reading of each limit, unless the limit has been reset since. */
  reported_limits: ReportedLimit[];
}

function responsesBetween(sessions: SessionSummary[], start: number, end: number): BilledResponse[] {
  const within = (responses: BilledResponses, began: string): BilledResponse[] =>
    [...responses].filter((response) => {
      const time = billedAt(response, Date.parse(began));
      return time > start && time <= end;
    });
  return sessions
    .filter(({ ended_at }) => Date.parse(ended_at) > start)
    .flatMap((session) => [
      ...within(session.overhead_responses, session.started_at),
      ...session.task_metrics.flatMap((task) => within(task.responses, task.started_at)),
    ]);
}

function computeWindowUsage(
  sessions: SessionSummary[],
  now: number,
  minutes: number,
  limit: number | null = null,
): WindowTokenUsage {
  const responses = responsesBetween(sessions, now - minutes * MINUTE_MS, now);
  const { input, cache_write, cache_read, output } = totalBilledTokens([responses]);
  const tokens = responses.length === 0 ? 0 : totalOfKnown([input, cache_write, output]);
  return {
    tokens,
    cache_read_tokens: responses.length === 0 ? 0 : cache_read,
    tokens_per_hour: tokens === null ? null : Math.round((60 * tokens) / minutes),
    limit_tokens: limit,
    used_percent: tokens === null || limit === null ? null : round((100 * tokens) / limit, 1),
  };
}

function predictLimitReachedAt({ at, resets_at, window_minutes, used_percent }: UsageLimit): string | null {
  if (resets_at === null || used_percent >= 100) return null;
  const [reset, length] = [Date.parse(resets_at), window_minutes * MINUTE_MS];
  const elapsed = Date.parse(at) - (reset - length);
  const end = reset - length + (100 * elapsed) / used_percent;
  return elapsed >= MIN_ELAPSED_SHARE * length && end < reset ? new Date(end).toISOString() : null;
}

function latestUnexpiredLimits(readings: UsageLimit[], now: number): ReportedLimit[] {
  return latestLimits(readings, now)
    .filter(
      ({ at, resets_at, window_minutes }) =>
        now < (resets_at ? Date.parse(resets_at) : Date.parse(at) + window_minutes * MINUTE_MS),
    )
    .map((each) => ({ ...each, runs_out_at: predictLimitReachedAt(each) }));
}

/**
 * Covers each agent that worked in the last week or has a current limit reading. `externalReadings` come from outside
 * the logs.
 */
export function usageByAgent(
  sessions: SessionSummary[],
  externalReadings: Map<string, UsageLimit[]>,
  limits: AgentSettings['usage_limits'],
  now: number,
): AgentUsage[] {
  const byAgent = groupBy(sessions, ({ agent }) => agent);
  const ownLimits = new Map(Object.entries(limits).map(([agent, own]) => [agent.toLowerCase(), own]));
  return [...new Set([...byAgent.keys(), ...externalReadings.keys()])]
    .sort()
    .map((agent): AgentUsage => {
      const own = byAgent.get(agent) ?? [];
      const limit = ownLimits.get(agent.toLowerCase());
      return {
        agent,
        five_hours: computeWindowUsage(own, now, FIVE_HOURS_MINUTES, limit?.five_hour_tokens),
        week: computeWindowUsage(own, now, WEEK_MINUTES, limit?.weekly_tokens),
        is_lower_bound: own.some(
          (each) => Date.parse(each.ended_at) > now - WEEK_MINUTES * MINUTE_MS && lacksSomeTokens(each),
        ),
        reported_limits: latestUnexpiredLimits(
          [...own.flatMap((each) => each.limits ?? []), ...(externalReadings.get(agent) ?? [])],
          now,
        ),
      };
    })
    .filter(({ week, reported_limits }) => week.tokens !== 0 || reported_limits.length > 0);
}
