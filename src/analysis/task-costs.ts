import { sumOf } from '../base/numbers.ts';
import { billedAt } from '../metrics/billing.ts';
import { resumeTokensOf } from '../metrics/summary.ts';
import { type ModelUsage, type Prices, usageByModel } from '../prices/prices.ts';
import { billOfTasks } from './billing.ts';
import type { TaskInSession } from './distinct-tasks.ts';

/** Each is null if the task has no price. */
export interface TaskCosts {
  /** What sending tokens again after a pause cost, over what reading them from the cache would have. */
  expiredCacheUsd: number | null;
  /** The rest of the task's spend, for each token that the task added. */
  usdPerToken: number | null;
}

function withCacheHit(usage: ModelUsage, resent: number): ModelUsage {
  const [input, cacheWrite, cacheRead, output] = usage.tokens;
  const written = Math.min(resent, cacheWrite ?? 0);
  return {
    ...usage,
    tokens: [(input ?? 0) - (resent - written), (cacheWrite ?? 0) - written, (cacheRead ?? 0) + resent, output],
  };
}

function priceExpiredCaches({ task, session, time }: TaskInSession, prices: Prices): number {
  if (!resumeTokensOf(task).some(Boolean)) return 0;
  const responses = [...task.responses];
  const byId = new Map(responses.map((response) => [response.id, response]));
  return sumOf(task.resumes, ({ tokens: resent, response: id }) => {
    // Schema 1 does not say which response followed the pause. Any that sent enough has about the same rates.
    const response = id
      ? byId.get(id)
      : responses.find(({ tokens }) => (tokens?.[0] ?? 0) + (tokens?.[1] ?? 0) >= resent);
    const [usage] = response ? usageByModel(response, task.model) : [];
    if (!response || !usage) return 0;
    const usdOf = (each: ModelUsage): number => prices.priceOf(each, billedAt(response, time), session).usd ?? 0;
    return Math.max(0, usdOf(usage) - usdOf(withCacheHit(usage, resent)));
  });
}

/** A token that a step adds is paid for again with every later response, so steps share the task's spend by tokens. */
export function computeTaskCosts(entry: TaskInSession, prices: Prices): TaskCosts {
  const { usd } = billOfTasks([entry], prices).spend;
  if (usd === null) return { expiredCacheUsd: null, usdPerToken: null };
  const expiredCacheUsd = priceExpiredCaches(entry, prices);
  const added = entry.task.tokens_used;
  return { expiredCacheUsd, usdPerToken: added ? Math.max(0, usd - expiredCacheUsd) / added : null };
}
