import { getOrCompute } from '../base/once.ts';
import { withFields } from '../base/with-fields.ts';
import { BilledTotal } from '../metrics/billing.ts';
import type { BilledSum, BilledTokens, SessionSummary } from '../metrics/schema.ts';
import { endTimeOf } from '../metrics/summary.ts';
import type { Prices } from '../prices/prices.ts';
import { lacksInputTokens, lacksSomeTokens, type Spend, SpendTotal } from '../prices/spend.ts';
import { type BilledWork, type Charge, type ChargeOptions, forEachCharge, type WorkIterator } from './charges.ts';
import type { TaskInSession } from './distinct-tasks.ts';
import type { Selection } from './selection.ts';
import { createModelMatcher, sessionMatchesFilters, type Window } from './window.ts';

export interface BillPart {
  tokens: BilledTokens;
  spend: Spend;
  /** True if some log has the input tokens of only some of its runs. */
  lacksSomeInput: boolean;
}

export interface Bill extends BillPart {
  prices: Prices;
  /** Parts that add up to the whole. `acceptsSum` must be true only if all the responses of a sum have one key. */
  split<Key>(keyOf: (charge: Charge) => Key, acceptsSum?: (sum: BilledSum) => boolean): Map<Key, BillPart>;
}

const ALL_TIME: Window = { days: 0, start: Number.NEGATIVE_INFINITY, end: Number.POSITIVE_INFINITY };

class ChargeTotal {
  private readonly tokens: BilledTotal = new BilledTotal();
  private readonly spend: SpendTotal = new SpendTotal();
  private lacksSomeInput: boolean = false;
  private lastSession: SessionSummary | null = null;

  add({ session, tokens, price }: Charge): void {
    this.tokens.add(tokens);
    this.spend.add(price);
    if (session === this.lastSession) return;
    this.lastSession = session;
    this.spend.lacksTokens ||= lacksSomeTokens(session);
    this.lacksSomeInput ||= session.totals.input_is_lower_bound === true;
  }

  result(): BillPart {
    const tokens = this.tokens.result();
    return { tokens, spend: this.spend.result(), lacksSomeInput: this.lacksSomeInput && tokens.input !== null };
  }
}

export function emptyBillPart(): BillPart {
  return new ChargeTotal().result();
}

function computeBill(forEachWork: WorkIterator, options: ChargeOptions): Bill {
  const total = new ChargeTotal();
  forEachCharge(forEachWork, options, (charge) => total.add(charge));
  return {
    ...total.result(),
    prices: options.prices,
    split<Key>(keyOf: (charge: Charge) => Key, acceptsSum?: (sum: BilledSum) => boolean): Map<Key, BillPart> {
      const totals = new Map<Key, ChargeTotal>();
      forEachCharge(forEachWork, { ...options, acceptsSum }, (charge) =>
        getOrCompute(totals, keyOf(charge), () => new ChargeTotal()).add(charge),
      );
      return new Map(Array.from(totals, ([key, each]) => [key, each.result()]));
    },
  };
}

/** Each response counts for its own model, which may be a sub-agent's and have no task. */
export function splitByModel(bill: Bill): Map<string | null, BillPart> {
  return bill.split(
    ({ model }) => model,
    ({ models }) => models.length <= 1,
  );
}

/** All that these tasks were billed, on any day. */
export function billOfTasks(work: BilledWork[], prices: Prices): Bill {
  return computeBill((visit) => work.forEach(visit), { window: ALL_TIME, prices });
}

export function billOfSessions(sessions: SessionSummary[], prices: Prices): Bill {
  return billOfTasks(
    sessions.flatMap((session) => [...session.task_metrics, null].map((task) => ({ session, task }))),
    prices,
  );
}

/**
 * What was billed in the window. A response counts on its own day, whenever its task began. Every copy of a task is
 * read, because a shorter one may have a response's final count.
 */
export function billIn(selection: Selection, window: Window = selection.window): Bill {
  const { sessions, history, onlyModel, knownModels, prices, scope } = selection;
  const { filters } = scope;
  const isActive = (session: SessionSummary): boolean =>
    endTimeOf(session) >= window.start || session.overhead_responses.length > 0;
  const active = sessions.filter((session) => isActive(session) && sessionMatchesFilters(session, filters));
  // These come first, so that a repeated response is billed to the copy whose task the report counts.
  const counted = history.filter(({ session }) => !session.is_unique && isActive(session));
  const matchesModel = createModelMatcher([filters.model, onlyModel], knownModels);
  const forEachWork: WorkIterator = (visit) => {
    counted.forEach(visit);
    for (const session of active) {
      for (const task of session.task_metrics) if (matchesModel(task.model)) visit({ session, task });
      if (!filters.model && !onlyModel) visit({ session, task: null });
    }
  };
  return computeBill(forEachWork, { window, prices });
}

/**
 * Gives each task the `spend_usd` that comparisons and guards read, and `prompt_spend_usd`, which leaves output out.
 * Each is null if a model has no price, or the log undercounts the tokens that it covers.
 */
export function withTaskSpend<Whole extends Selection>(selection: Whole): Whole {
  const history = selection.history.map((entry): TaskInSession => {
    const total = new SpendTotal();
    forEachCharge(
      (visit) => visit(entry),
      { window: ALL_TIME, prices: selection.prices },
      ({ price }) => total.add(price),
    );
    const usd = total.unpriced.size > 0 || lacksInputTokens(entry.session) ? null : total.usd;
    const spend_usd = entry.session.totals.output_is_lower_bound ? null : usd;
    return { ...entry, task: withFields(entry.task, { spend_usd, prompt_spend_usd: usd && usd - total.outputUsd }) };
  });
  return { ...selection, history, current: history.slice(history.length - selection.current.length) };
}
