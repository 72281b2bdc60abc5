import { clamp, round } from '../base/numbers.ts';
import { getOrCompute } from '../base/once.ts';
import type { Spend } from '../prices/spend.ts';
import type { Unit } from './units.ts';

export type SpendFigures = Pick<Spend, 'usd' | 'is_lower_bound'> & Partial<Pick<Spend, 'estimated_usd'>>;

export const UNKNOWN_VALUE_TEXT = '–';

const MAGNITUDE_SUFFIXES = ['', 'k', 'M', 'B', 'T'];

export function tokenCountText(tokens: number | null): string {
  if (tokens === null) return UNKNOWN_VALUE_TEXT;
  const rounded = Number(Math.round(tokens).toPrecision(3));
  const power = clamp(Math.floor(Math.log10(Math.abs(rounded)) / 3), 0, MAGNITUDE_SUFFIXES.length - 1);
  return `${round(rounded / 1000 ** power, 2)}${MAGNITUDE_SUFFIXES[power]}`;
}

export function durationText(seconds: number | null): string {
  if (seconds === null) return UNKNOWN_VALUE_TEXT;
  if (seconds < 9.95) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds);
  const pad = (value: number): string => String(value).padStart(2, '0');
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m${pad(whole % 60)}s`;
  return `${Math.floor(whole / 3600)}h${pad(Math.floor((whole % 3600) / 60))}m`;
}

/** Formats a share as a whole percentage. Float error is rounded off first: 100 × 0.145 is just under 14.5. */
export function percentText(share: number): string {
  return `${share > 0 && share < 0.005 ? '<1' : Math.round(round(100 * share, 9))}%`;
}

/** Creating a format takes far longer than using one. */
const formatsByDigits: Map<number, Intl.NumberFormat> = new Map();

/** A small amount gets more digits, so that it never reads as nothing. */
function dollarText(usd: number): string {
  const digits = usd > 0 && usd < 0.00995 ? Math.min(6, 1 - Math.floor(Math.log10(usd))) : 2;
  const create = (): Intl.NumberFormat =>
    new Intl.NumberFormat('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return `$${getOrCompute(formatsByDigits, digits, create).format(usd)}`;
}

/** `≥` marks an amount that leaves something out, and `~` one that is mostly an estimate. */
export function spendText({ usd, is_lower_bound, estimated_usd = 0 }: SpendFigures): string {
  if (usd === null) return UNKNOWN_VALUE_TEXT;
  return `${is_lower_bound ? '≥' : estimated_usd > usd / 2 ? '~' : ''}${dollarText(usd)}`;
}

const FORMATTERS_BY_UNIT: Record<Unit, (value: number) => string> = {
  score: (value) => value.toFixed(2),
  share: percentText,
  count: (value) => value.toLocaleString('en-US', { maximumFractionDigits: 2 }),
  tokens: tokenCountText,
  seconds: durationText,
  dollars: dollarText,
};

export function valueText(value: number | null, unit: Unit): string {
  return value === null ? UNKNOWN_VALUE_TEXT : FORMATTERS_BY_UNIT[unit](value);
}
