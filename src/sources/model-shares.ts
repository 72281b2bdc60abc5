import type { ModelShare, TokenUsage } from '../session/session.ts';
import { addUsage } from './fields.ts';

export type UsageByModel = Map<string, TokenUsage | null>;

/** Takes each model's share out of a total. A share is cut to what is left, so the parts always add up to the total. */
export function takeModelShares(
  total: TokenUsage | null,
  shares: Iterable<[model: string, usage: TokenUsage | null]>,
): { taken: ModelShare[]; rest: TokenUsage | null } {
  const taken: ModelShare[] = [];
  let rest = total;
  for (const [model, share] of shares) {
    const left = addUsage(rest, share, -1);
    const usage = addUsage(rest, left, -1);
    if (usage) taken.push({ model, usage });
    rest = left;
  }
  return { taken, rest };
}

export function addModelUsage(byModel: UsageByModel, model: string, usage: TokenUsage | null): void {
  byModel.set(model, addUsage(byModel.get(model) ?? null, usage));
}
