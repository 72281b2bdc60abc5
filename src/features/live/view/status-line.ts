import { percentText, spendText, valueText } from '../../../analysis/value-text.ts';
import type { Profile } from '../../../scoring/profile.ts';
import type { Risk } from '../compute/risk.ts';
import type { StatusLineState } from '../hooks/status.ts';

const NO_SCORE_TEXTS = { no_task: 'no task yet', scoring: 'scoring…', error: 'no score; see "obs doctor"' };

/** Formats the risk as a percentage, or as a plain number under `reference`, where it is not a probability. */
export function riskText({ value }: Risk, profile: Profile): string {
  return profile === 'calibrated' ? percentText(value) : value.toFixed(2);
}

export function formatStatusLine(status: StatusLineState): string {
  if (status.state !== 'scored') return `obs: ${NO_SCORE_TEXTS[status.state]}`;
  const { fitness, risk, profile, spend, isStale } = status;
  const dollars = spend ? ` · ${spendText(spend)} at API prices` : '';
  const warning = risk.high ? ` · risk ${[riskText(risk, profile), ...risk.reasons.slice(0, 1)].join(': ')}` : '';
  return `obs fitness ${valueText(fitness, 'score')}${dollars}${warning}${isStale ? ' …' : ''}`;
}
