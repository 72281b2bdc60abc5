import { shareOf } from '../base/numbers.ts';
import type { TaskSummary } from '../metrics/schema.ts';
import { commitCountOf, filesChangedIn, gitEvidenceHashOf, hasInputTokens } from '../metrics/summary.ts';
import type { Prices } from '../prices/prices.ts';
import { USD_DIGITS } from '../prices/spend.ts';
import type { Fate, TaskShipping } from '../shipping/evidence.ts';
import { billOfTasks } from './billing.ts';
import type { SessionAndTask } from './distinct-tasks.ts';

/** Undefined if the task has nothing to link it to a commit, or git could not be asked. */
export type ShippingLookup = (entry: SessionAndTask) => TaskShipping | undefined;

/** What is applied to metrics on reading, to show spend and what shipped. */
export interface SpendAndShipping {
  prices: Prices;
  shippingOf: ShippingLookup;
}

export type FateCounts = Record<Fate, number>;

export interface Shipped {
  /** Only tasks that changed a file or made a commit. */
  tasks: FateCounts;
  commits: FateCounts;
  tasks_without_changes: number;
  /** The merged tasks, as a share of those that are not `unknown`. */
  share: number | null;
  /** The mean spend of a merged task. Null unless all of them have a price. */
  usd_per_task: number | null;
  /** True if the logs of the merged tasks lack some tokens. */
  usd_is_lower_bound: boolean;
}

export function hasChanges(task: TaskSummary): boolean {
  return filesChangedIn(task) > 0 || gitEvidenceHashOf(task) !== null;
}

export function countKnown({ merged, reverted, unmerged }: FateCounts): number {
  return merged + reverted + unmerged;
}

function noFates(): FateCounts {
  return { merged: 0, reverted: 0, unmerged: 0, unknown: 0 };
}

/** Each commit counts once, however many tasks it holds. A squash does not count beside the commits that it holds. */
function countCommits(results: TaskShipping[]): FateCounts {
  const counts = noFates();
  const seen = new Set<string | null | undefined>();
  for (const kind of ['commit', 'edits']) {
    for (const { commits } of results)
      for (const { link, key, fate } of commits) {
        if (link !== kind || (key !== null && seen.has(key))) continue;
        seen.add(key);
        counts[fate]++;
      }
    for (const { commits } of results)
      for (const { link, merged_as } of commits) if (link === kind) seen.add(merged_as);
  }
  return counts;
}

export function countShipped(entries: SessionAndTask[], shippingOf: ShippingLookup, prices: Prices): Shipped {
  const tasks = noFates();
  const [results, merged]: [TaskShipping[], SessionAndTask[]] = [[], []];
  let [withoutChanges, unaskedCommits] = [0, 0];
  for (const entry of entries) {
    const result = shippingOf(entry);
    if (result) results.push(result);
    else unaskedCommits += commitCountOf(entry.task);
    if (result?.fate === 'merged') merged.push(entry);
    if (hasChanges(entry.task)) tasks[result?.fate ?? 'unknown']++;
    else withoutChanges++;
  }
  const commits = countCommits(results);
  const { usd, unpriced_models, is_lower_bound } = billOfTasks(merged, prices).spend;
  const isPriced = Object.keys(unpriced_models).length === 0 && merged.every(({ session }) => hasInputTokens(session));
  return {
    tasks,
    commits: { ...commits, unknown: commits.unknown + unaskedCommits },
    tasks_without_changes: withoutChanges,
    share: shareOf(tasks.merged, countKnown(tasks), 6),
    usd_per_task: isPriced ? shareOf(usd, merged.length, USD_DIGITS) : null,
    usd_is_lower_bound: is_lower_bound,
  };
}
