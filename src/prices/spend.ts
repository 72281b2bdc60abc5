import { round } from '../base/numbers.ts';
import type { Price, SessionSummary } from '../metrics/schema.ts';
import { hasInputTokens } from '../metrics/summary.ts';

/** What some work would cost at API prices. It is not what a subscriber paid. */
export interface Spend {
  /** Null if nothing could be priced. */
  usd: number | null;
  /** The part of `usd` that rests on an assumption. */
  estimated_usd: number;
  /** The billed tokens that `usd` leaves out, by model. */
  unpriced_models: Record<string, number>;
  /** True if `usd` leaves something out: an unpriced model, or tokens that the logs lack. */
  is_lower_bound: boolean;
}

export const USD_DIGITS = 6;

export function lacksInputTokens(session: SessionSummary): boolean {
  return session.totals.input_is_lower_bound === true || !hasInputTokens(session);
}

export function lacksSomeTokens(session: SessionSummary): boolean {
  const { output_is_lower_bound, missing_sub_agent_logs, malformed_lines } = session.totals;
  const hasDamagedLines = malformed_lines > 0 && session.damaged_lines !== undefined;
  return hasDamagedLines || output_is_lower_bound || missing_sub_agent_logs > 0 || lacksInputTokens(session);
}

export class SpendTotal {
  usd: number | null = null;
  outputUsd: number = 0;
  estimatedUsd: number = 0;
  lacksTokens: boolean = false;
  readonly unpriced: Map<string, number> = new Map();

  add({ usd, outputUsd, estimatedUsd, unpricedModel, unpricedTokens }: Price): void {
    if (usd !== null) this.usd = (this.usd ?? 0) + usd;
    this.outputUsd += outputUsd;
    this.estimatedUsd += estimatedUsd;
    if (unpricedModel !== null)
      this.unpriced.set(unpricedModel, (this.unpriced.get(unpricedModel) ?? 0) + unpricedTokens);
  }

  result(): Spend {
    return {
      usd: round(this.usd, USD_DIGITS),
      estimated_usd: round(this.estimatedUsd, USD_DIGITS),
      unpriced_models: Object.fromEntries([...this.unpriced].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1))),
      is_lower_bound: this.lacksTokens || this.unpriced.size > 0,
    };
  }
}
