import { billedAt, mergeResponseCopies } from '../metrics/billing.ts';
import type { BilledResponse, BilledSum, Price, SessionSummary, TaskSummary } from '../metrics/schema.ts';
import { startTimeOf } from '../metrics/summary.ts';
import { type ModelUsage, type Prices, usageByModel } from '../prices/prices.ts';
import { isInWindow, type Window } from './window.ts';

/** A task, or with a null `task`, the responses of a session that are in no task. */
export interface BilledWork {
  session: SessionSummary;
  task: TaskSummary | null;
}

/** Billed tokens with their price: one model's part of a response, or the sum of several responses. */
export interface Charge extends BilledWork, Pick<ModelUsage, 'model' | 'tokens'> {
  time: number;
  price: Price;
}

export type WorkIterator = (visit: (work: BilledWork) => void) => void;

export interface ChargeOptions {
  window: Window;
  prices: Prices;
  /** Whether a sum of responses can stand for them. It cannot if they would go to different groups. */
  acceptsSum?(sum: BilledSum): boolean;
}

const NO_PRICE: Price = { usd: null, outputUsd: 0, estimatedUsd: 0, unpricedTokens: 0, unpricedModel: null };

/**
 * Visits what was billed in the window. A repeated response counts once, for the first work that has it. Responses are
 * read one by one only if the index has no sum for them that can be used.
 */
export function forEachCharge(
  forEachWork: WorkIterator,
  { window, prices, acceptsSum }: ChargeOptions,
  visit: (charge: Charge) => void,
): void {
  const copies = new Map<string, { work: BilledWork; response: BilledResponse; time: number }>();
  const visitResponse = ({ session, task }: BilledWork, response: BilledResponse, time: number): void => {
    const parts = usageByModel(response, task?.model ?? null);
    for (const usage of parts) {
      const price = prices.priceOf(usage, time, session);
      visit({ session, task, model: usage.model, tokens: usage.tokens, time, price });
    }
    if (parts.length > 0) return;
    const model = response.model ?? task?.model ?? null;
    visit({ session, task, model, tokens: [null, null, null, null], time, price: NO_PRICE });
  };
  forEachWork((work) => {
    const { session, task } = work;
    const responses = task?.responses ?? session.overhead_responses;
    if (responses.length === 0) return;
    const { sum } = responses;
    if (sum && (sum.until < window.start || sum.from >= window.end)) return;
    const isWithin = sum && sum.from >= window.start && sum.until < window.end;
    if (isWithin && sum.price && !sum.models.some((model) => prices.isOwn(model)) && (acceptsSum?.(sum) ?? true)) {
      visit({ session, task, model: sum.models[0] ?? null, tokens: sum.tokens, time: sum.from, price: sum.price });
      return;
    }
    const began = task ? startTimeOf(task) : Date.parse(session.started_at);
    for (const response of responses) {
      const time = billedAt(response, began);
      if (!isInWindow(time, window)) continue;
      const earlier = sum ? undefined : copies.get(response.id);
      if (sum) visitResponse(work, response, time);
      else if (earlier) earlier.response = mergeResponseCopies(earlier.response, response);
      else copies.set(response.id, { work, response, time });
    }
  });
  for (const { work, response, time } of copies.values()) visitResponse(work, response, time);
}
