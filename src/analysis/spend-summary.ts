import { round, totalOfKnown } from '../base/numbers.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { PRICE_LIST_DATE } from '../prices/price-list.ts';
import type { Prices } from '../prices/prices.ts';
import { type Spend, USD_DIGITS } from '../prices/spend.ts';
import { billOfSessions } from './billing.ts';
import { distinctTasks, type TaskInSession } from './distinct-tasks.ts';
import { type AgentLimit, latestLimitsByAgent } from './plan-limits.ts';

/** A report's spend, with what is needed to read it. */
export interface SpendSummary extends Spend {
  prices_as_of: string;
  /** The cost that the logs themselves state. It is never part of `usd`. */
  stated_usd: number | null;
  /** The latest reading of each subscription limit. */
  limits: AgentLimit[];
}

export function statedCostOf(entries: Pick<TaskInSession, 'task'>[]): number | null {
  return round(totalOfKnown(entries.map(({ task }) => task.cost_usd)), USD_DIGITS);
}

export function summariseSpend(spend: Spend, stated_usd: number | null, limits: AgentLimit[]): SpendSummary {
  return { ...spend, prices_as_of: PRICE_LIST_DATE, stated_usd, limits };
}

/** All that these sessions were billed, with copies counted once. */
export function spendOfSessions(sessions: SessionSummary[], prices: Prices): SpendSummary {
  const readings = sessions.flatMap(({ agent, limits = [] }) => limits.map((limit) => ({ agent, ...limit })));
  return summariseSpend(
    billOfSessions(sessions, prices).spend,
    sessions.length === 1 ? (sessions[0]?.totals.cost_usd ?? null) : statedCostOf(distinctTasks(sessions)),
    latestLimitsByAgent(readings, Number.POSITIVE_INFINITY),
  );
}
