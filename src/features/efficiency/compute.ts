import { quantileSorted } from 'simple-statistics';
import { type Bill, type BillPart, emptyBillPart, splitByModel } from '../../analysis/billing.ts';
import type { TaskInSession } from '../../analysis/distinct-tasks.ts';
import { undercountsOutput } from '../../analysis/measures.ts';
import { groupTasksBySession } from '../../analysis/session-work.ts';
import { statedCostOf } from '../../analysis/spend-summary.ts';
import { computeTaskCosts } from '../../analysis/task-costs.ts';
import { withStepFigures } from '../../analysis/task-steps.ts';
import {
  type CostlySteps,
  computeStepCost,
  computeWaste,
  costliestRetryLoops,
  findWaste,
  mostWastefulTasks,
  priceOfTokens,
  type StepCost,
  type StepTokens,
  type TaskWaste,
  type WasteBreakdown,
} from '../../analysis/waste.ts';
import { concatMap } from '../../base/concat-map.ts';
import { groupBy } from '../../base/group.ts';
import { knownValues, round, shareOf, total, totalOfKnown } from '../../base/numbers.ts';
import { getOrCompute } from '../../base/once.ts';
import type { BilledTokens } from '../../metrics/schema.ts';
import { resumeTokensOf } from '../../metrics/summary.ts';
import type { Prices } from '../../prices/prices.ts';
import { type Spend, USD_DIGITS } from '../../prices/spend.ts';

/** Statistics over the recorded values. `n` values out of `of` were recorded. */
export interface DistributionStats {
  n: number;
  of: number;
  total: number | null;
  mean: number | null;
  median: number | null;
  p95: number | null;
}

export interface TokenUse {
  /** The tokens that the work added. A run is a session. */
  tokens_per_run: DistributionStats;
  tokens_per_task: DistributionStats;
  tokens_per_step: DistributionStats;
  billed_tokens: BilledTokens;
  /** The share of prompt tokens read from the cache. Null if the logs show no cache use. */
  cache_hit_share: number | null;
  /** True if some logs undercount output. Billed output and the tokens per run and per task are then lower bounds. */
  output_is_lower_bound: boolean;
  /** The cost that the logs themselves state. */
  cost_usd: number | null;
  spend: Spend;
}

export interface ResumeAfterPauseCost {
  pauses: number;
  /** The pauses after which the cache had to be rebuilt. */
  cache_misses: number;
  /** Null if the logs lack the timestamps or cache counts needed to compute it. */
  tokens: number | null;
  /** As a share of the billed prompt tokens that did not come from the cache. */
  share: number | null;
  /** What they cost over reading them from the cache. */
  usd: number | null;
}

export interface Efficiency extends TokenUse {
  /** True if some logs have the input and cache counts of only some of their runs. */
  input_is_lower_bound: boolean;
  /** The shares of runs, tasks and steps that record tokens, and of tasks that record time. */
  coverage: Record<'runs' | 'tasks' | 'steps' | 'timed_tasks', number | null> & { runs_undercounting_output: number };
  by_tool: ({ tool: string; failed: number; tokens_per_step: DistributionStats } & StepCost)[];
  by_model: ({ model: string | null } & TokenUse)[];
  resuming: ResumeAfterPauseCost;
  waste: WasteBreakdown;
  retry_loops: CostlySteps[];
  most_wasteful: CostlySteps[];
}

function computeDistributionStats(values: (number | null)[]): DistributionStats {
  // A typed array sorts millions of numbers several times faster.
  const sorted = new Float64Array(knownValues(values)).sort();
  const counts = { n: sorted.length, of: values.length };
  if (sorted.length === 0) return { ...counts, total: null, mean: null, median: null, p95: null };
  const sum = sorted.reduce((a, b) => a + b);
  const at = (share: number): number => round(quantileSorted(sorted as unknown as number[], share), 2);
  return { ...counts, total: sum, mean: round(sum / sorted.length, 2), median: at(0.5), p95: at(0.95) };
}

function computeTokenUse(entries: TaskInSession[], steps: StepTokens, { tokens: billed, spend }: BillPart): TokenUse {
  const { input, cache_write, cache_read } = billed;
  return {
    tokens_per_run: computeDistributionStats(
      groupTasksBySession(entries).map(({ tasks }) => totalOfKnown(tasks.map((task) => task.tokens_used))),
    ),
    tokens_per_task: computeDistributionStats(entries.map(({ task }) => task.tokens_used)),
    tokens_per_step: computeDistributionStats(steps),
    billed_tokens: billed,
    cache_hit_share:
      cache_write || cache_read ? shareOf(cache_read, totalOfKnown([input, cache_write, cache_read])) : null,
    output_is_lower_bound: entries.some(undercountsOutput),
    cost_usd: statedCostOf(entries),
    spend,
  };
}

function computeResumeCost(
  entries: TaskInSession[],
  { billed_tokens, cache_hit_share }: TokenUse,
  wasted: TaskWaste[],
): ResumeAfterPauseCost {
  const costs = entries.flatMap(({ task }) => resumeTokensOf(task));
  const isKnown = cache_hit_share !== null && entries.some(({ session }) => session.time_source === 'log');
  const tokens = isKnown ? total(costs) : null;
  const uncached = totalOfKnown([billed_tokens.input, billed_tokens.cache_write]);
  const usd = isKnown ? round(totalOfKnown(wasted.map((each) => each.costs.expiredCacheUsd)), USD_DIGITS) : null;
  return {
    pauses: costs.length,
    cache_misses: costs.filter(Boolean).length,
    tokens,
    share: shareOf(tokens, uncached),
    usd,
  };
}

interface ToolTotal {
  tokens: StepTokens;
  failed: number;
  usd: number | null;
}

interface StepTotals {
  byModel: Map<string | null, StepTokens>;
  byTool: Map<string, ToolTotal>;
  wasted: TaskWaste[];
}

/** Reads each task's steps once, and keeps only numbers. */
function collectSteps(entries: TaskInSession[], prices: Prices): StepTotals {
  const totals: StepTotals = { byModel: new Map(), byTool: new Map(), wasted: [] };
  const newTool = (): ToolTotal => ({ tokens: [], failed: 0, usd: null });
  for (const entry of entries) {
    const withSteps = withStepFigures(entry);
    const costs = computeTaskCosts(entry, prices);
    const ofModel = getOrCompute(totals.byModel, entry.task.model, () => []);
    for (const { tool, tokens, status } of withSteps.steps) {
      const ofTool = getOrCompute(totals.byTool, tool, newTool);
      ofModel.push(tokens);
      ofTool.tokens.push(tokens);
      if (status === 'failed') ofTool.failed++;
      const usd = priceOfTokens(tokens, costs);
      if (usd !== null) ofTool.usd = (ofTool.usd ?? 0) + usd;
    }
    totals.wasted.push(findWaste(withSteps, costs));
  }
  return totals;
}

export function computeEfficiency(entries: TaskInSession[], bill: Bill): Efficiency {
  const { byModel, byTool, wasted } = collectSteps(entries, bill.prices);
  const billByModel = splitByModel(bill);
  const use = computeTokenUse(
    entries,
    concatMap([...byModel.values()], (tokens) => tokens),
    bill,
  );
  const tasksOfModel = groupBy(entries, ({ task }) => task.model);
  const allTokens = use.tokens_per_task.total;
  const recorded = ({ n, of }: DistributionStats): number | null => shareOf(n, of);
  return {
    ...use,
    input_is_lower_bound: bill.lacksSomeInput,
    coverage: {
      runs: recorded(use.tokens_per_run),
      tasks: recorded(use.tokens_per_task),
      steps: recorded(use.tokens_per_step),
      timed_tasks: shareOf(entries.filter(({ task }) => task.wall_time !== null).length, entries.length),
      runs_undercounting_output: groupTasksBySession(entries).filter(undercountsOutput).length,
    },
    by_tool: [...byTool]
      .map(([tool, { tokens, failed, usd }]) => ({
        tool,
        ...computeStepCost(tokens, allTokens, usd),
        failed,
        tokens_per_step: computeDistributionStats(tokens),
      }))
      .sort((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0) || b.steps - a.steps),
    by_model: [...new Set([...tasksOfModel.keys(), ...billByModel.keys()])]
      .map((model) => ({
        model,
        ...computeTokenUse(
          tasksOfModel.get(model) ?? [],
          byModel.get(model) ?? [],
          billByModel.get(model) ?? emptyBillPart(),
        ),
      }))
      .sort((a, b) => b.tokens_per_task.of - a.tokens_per_task.of),
    resuming: computeResumeCost(entries, use, wasted),
    waste: computeWaste(wasted, allTokens),
    retry_loops: costliestRetryLoops(wasted),
    most_wasteful: mostWastefulTasks(wasted),
  };
}
