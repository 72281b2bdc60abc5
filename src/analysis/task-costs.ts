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

function uncachedTokensOf({ tokens: [input, cacheWrite] }: ModelUsage): number {
  return (input ?? 0) + (cacheWrite ?? 0);
}

function withCacheHit(usage: ModelUsage, resent: number): ModelUsage {
  const [input, cacheWrite, cacheRead, output] = usage.tokens;
  const written = Math.min(resent, cacheWrite ?? 0);
  return {
    ...usage,
    tokens: [(input ?? 0) - (resent - written), (cacheWrite ?? 0) - written, (cacheRead ?? 0) + resent, output],
  };
}

/** Metrics do not say which response followed a pause, so it is taken to be the smallest that sent enough. */
function priceExpiredCaches({ task, session, time }: TaskInSession, prices: Prices): number {
  const misses = resumeTokensOf(task).filter(Boolean);
  if (misses.length === 0) return 0;
  const responses = [...task.responses]
    .flatMap((response) => usageByModel(response, task.model).map((usage) => ({ usage, at: billedAt(response, time) })))
    .sort((a, b) => uncachedTokensOf(a.usage) - uncachedTokensOf(b.usage));
  let usd = 0;
  for (const resent of misses) {
    const position = responses.findIndex(({ usage }) => uncachedTokensOf(usage) >= resent);
    for (const { usage, at } of position < 0 ? [] : responses.splice(position, 1))
      usd +=
        (prices.priceOf(usage, at, session).usd ?? 0) -
        (prices.priceOf(withCacheHit(usage, resent), at, session).usd ?? 0);
  }
  return Math.max(0, usd);
}

/** A token that a step adds is paid for again with every later response, so steps share the task's spend by tokens. */
export function computeTaskCosts(entry: TaskInSession, prices: Prices): TaskCosts {
  const { usd } = billOfTasks([entry], prices).spend;
  if (usd === null) return { expiredCacheUsd: null, usdPerToken: null };
  const expiredCacheUsd = priceExpiredCaches(entry, prices);
  const added = entry.task.tokens_used;
  return { expiredCacheUsd, usdPerToken: added ? Math.max(0, usd - expiredCacheUsd) / added : null };
}
