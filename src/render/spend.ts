import type { AgentLimit } from '../analysis/plan-limits.ts';
import type { SpendSummary } from '../analysis/spend-summary.ts';
import { percentText, spendText, tokenCountText, valueText } from '../analysis/value-text.ts';
import { formatNames } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import type { UsageLimit } from '../metrics/schema.ts';
import type { Spend } from '../prices/spend.ts';
import { WEEK_MINUTES } from '../session/metadata.ts';
import { formatLocalDateTime } from './figures.ts';

export function limitName({ name, window_minutes }: UsageLimit): string {
  const window = window_minutes === WEEK_MINUTES ? 'weekly' : `${Number((window_minutes / 60).toFixed(1))} h`;
  return `${name ? `${name} ` : ''}${window} limit`;
}

/** A model's own limit is left out while it is unused. */
function limitsText(limits: AgentLimit[]): string {
  const ofAgent = ([agent, own]: [string, AgentLimit[]]): string => {
    const shown = own.filter(({ name, used_percent }, at) => at === 0 || name === null || used_percent > 0);
    const shares = shown.map((limit) => `${percentText(limit.used_percent / 100)} of the ${limitName(limit)}`);
    return `${shares.join(', ')} (${agent}, ${formatLocalDateTime(shown[0]?.at ?? '')})`;
  };
  return Array.from(
    groupBy(limits, ({ agent }) => agent),
    ofAgent,
  ).join('; ');
}

function unpricedText({ unpriced_models }: Spend): string {
  const models = Object.entries(unpriced_models).map(
    ([model, tokens]) => `${model} (${tokenCountText(tokens)} tokens)`,
  );
  return models.length === 0 ? '' : `no price for ${formatNames(models)}`;
}

/** The amount, with what it leaves out or estimates. */
function spendDetailText(spend: SpendSummary): string {
  const { usd, estimated_usd } = spend;
  const estimate = estimated_usd === usd ? 'an estimate' : `${valueText(estimated_usd, 'dollars')} of it estimated`;
  const parts = [
    usd !== null && `${spendText(spend)} at the API prices of ${spend.prices_as_of}`,
    estimated_usd > 0 && estimate,
    unpricedText(spend),
  ];
  return parts.filter(Boolean).join('; ') || 'no token data';
}

/** Rows for a table with a label and a value. */
export function spendRows(spend: SpendSummary): string[][] {
  const { stated_usd, limits } = spend;
  return [
    ['Spend', spendDetailText(spend)],
    ...(stated_usd === null ? [] : [['Cost', `${valueText(stated_usd, 'dollars')}, as far as the logs state it`]]),
    ...(limits.length === 0 ? [] : [['Plan used', limitsText(limits)]]),
  ];
}

/** What a reader must know about a spend that a table shows only as a figure. Empty if there is nothing. */
export function spendNoteText(spend: SpendSummary): string {
  const { usd, estimated_usd, is_lower_bound, prices_as_of, stated_usd, limits } = spend;
  const unpriced = unpricedText(spend);
  return [
    usd !== null && `Spend is the value at the API prices of ${prices_as_of}, not a bill.`,
    unpriced && `${usd === null ? 'Spend is unknown' : 'It is too low'}: ${unpriced}.`,
    usd !== null && is_lower_bound && !unpriced && 'It is too low, as some logs lack tokens.',
    estimated_usd > 0 &&
      `${estimated_usd === usd ? 'It' : `${valueText(estimated_usd, 'dollars')} of it`} is an estimate.`,
    stated_usd !== null && `The logs state a cost of ${valueText(stated_usd, 'dollars')}.`,
    limits.length > 0 && `Plan used: ${limitsText(limits)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
