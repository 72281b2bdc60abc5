import { isAbsolute, relative, sep } from 'node:path';
import type { TestedDifference } from '../analysis/difference.ts';
import type { Unit } from '../analysis/units.ts';
import { percentText, tokenCountText, UNKNOWN_VALUE_TEXT } from '../analysis/value-text.ts';
import { formatLocalDate } from '../analysis/window.ts';
import { isUuid, shortenDigest } from '../base/digest.ts';
import { clamp } from '../base/numbers.ts';
import type { BilledTokens, TaskSummary } from '../metrics/schema.ts';
import { COMPONENT_NAMES } from '../scoring/component-names.ts';
import type { Component } from '../scoring/formulas.ts';
import type { Outcome } from '../tasks/task.ts';
import { clipToWidth, type StyledText, type TerminalInfo, type Tone, withTone } from './page.ts';

const NEAR_TARGET_MARGIN = 0.1;
const BAR_WIDTH = 20;
const SPARKLINE_CHARACTERS = '▁▂▃▄▅▆▇█';
/** The minimum range of a sparkline, so that noise does not look like a large change. */
const MIN_SPARKLINE_RANGE = 0.2;

export const CHANGE_VERDICT_TEXTS: Record<TestedDifference['verdict'], StyledText> = {
  better: withTone('good', 'better'),
  worse: withTone('bad', 'worse'),
  no_real_change: 'no real change',
  too_early: 'too early to tell',
  not_recorded: withTone('faint', 'not in the logs'),
};

export const OUTCOME_TEXTS: Record<Outcome, string> = {
  verified: 'a check passed',
  completed: 'no check needed',
  unverified: 'left unchecked',
  interrupted: 'interrupted',
  failed: 'failed',
};

export function componentName(component: Component): string {
  return COMPONENT_NAMES[component];
}

export function formatDecimal(value: number | null, digits: number = 2): string {
  return value === null ? UNKNOWN_VALUE_TEXT : value.toFixed(digits);
}

function formatSigned(value: number, digits: number = 2): string {
  const text = Math.abs(value).toFixed(digits);
  return `${value < 0 && Number(text) > 0 ? '-' : '+'}${text}`;
}

/** Adds digits until a value below the limit no longer rounds up to it. */
export function formatBelowLimit(value: number, limit: number): string {
  const digits = [2, 3, 4, 5].find((count) => value >= limit || Number(value.toFixed(count)) < limit) ?? 6;
  return value.toFixed(digits);
}

export function fitnessTone(fitness: number, target: number): Tone {
  return fitness >= target ? 'good' : fitness >= target - NEAR_TARGET_MARGIN ? 'fair' : 'bad';
}

export function fitnessText(fitness: number | null, target: number): StyledText {
  return fitness === null ? UNKNOWN_VALUE_TEXT : withTone(fitnessTone(fitness, target), formatDecimal(fitness));
}

export function formatPercentOf(count: number, of: number): string {
  return percentText(count / of);
}

/** Formats a change: percentage points for a share, and a relative percentage for a cost. */
export function changeText(change: number | null, unit: Unit, moreDigits: number = 0): string {
  if (change === null) return UNKNOWN_VALUE_TEXT;
  if (unit === 'score' || unit === 'count') return formatSigned(change, 2 + moreDigits);
  if (unit !== 'share' && change >= 9) return `×${tokenCountText(change + 1)}`;
  return `${formatSigned(100 * change, moreDigits)}${unit === 'share' ? 'pt' : '%'}`;
}

export function intervalText(interval: [number, number] | null, unit: Unit): string {
  return interval ? interval.map((end) => changeText(end, unit)).join(' to ') : UNKNOWN_VALUE_TEXT;
}

export function pValueText(p: number | null): string {
  return p !== null && p < 0.001 ? '<0.001' : formatDecimal(p, 3);
}

export function billedTokensText({ input, cache_write, cache_read, output }: BilledTokens): string {
  if (input === null) return 'no token data';
  return `${tokenCountText(input)} input, ${tokenCountText(cache_write)} cache write, ${tokenCountText(cache_read)} cache read, ${tokenCountText(output)} output`;
}

export function formatLocalDateTime(iso: string): string {
  const date = new Date(iso);
  return `${formatLocalDate(date.getTime())} ${date.toTimeString().slice(0, 5)}`;
}

export function progressBarText(value: number): string {
  const filled = Math.round(clamp(value) * BAR_WIDTH);
  return '█'.repeat(filled) + '░'.repeat(BAR_WIDTH - filled);
}

/** Draws one bar character for each value, and a dot for a missing one. */
export function sparkline(values: (number | null)[]): string {
  const known = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const range = Math.max(MIN_SPARKLINE_RANGE, high - low);
  const level = (value: number): number =>
    Math.round((0.5 + (value - (low + high) / 2) / range) * (SPARKLINE_CHARACTERS.length - 1));
  return values.map((value) => (value === null ? '·' : SPARKLINE_CHARACTERS[level(value)])).join('');
}

/** Shortens a UUID to a prefix, which `obs receipt` accepts. Other ids are kept whole. */
export function shortId(id: string): string {
  return isUuid(id) ? shortenDigest(id) : id;
}

export type CwdAndHome = Pick<TerminalInfo, 'cwd' | 'home'>;

export function shortPath(path: string, { cwd, home }: CwdAndHome): string {
  const relativeTo = (folder: string): string | null => {
    const rest = relative(folder, path);
    return isAbsolute(path) && rest !== '' && !rest.startsWith('..') && !isAbsolute(rest) ? rest : null;
  };
  const fromHome = relativeTo(home);
  return relativeTo(cwd) ?? (fromHome === null ? path : `~${sep}${fromHome}`);
}

export function fileAndLine(path: string, line: number | null, folders: CwdAndHome): string {
  return shortPath(path, folders) + (line === null ? '' : `:${line}`);
}

/** `file:line`, truncated from the left if it does not fit. */
export function clippedFileAndLine(path: string, line: number | null, terminal: TerminalInfo, indent: number): string {
  return clipToWidth(fileAndLine(path, line, terminal), terminal.columns - indent, 'end');
}

export function stepCountsText(
  counts: Pick<TaskSummary, 'tool_calls' | 'failed_tool_calls' | 'unrecorded_statuses'>,
): string {
  const { tool_calls, failed_tool_calls, unrecorded_statuses: unrecorded } = counts;
  if (unrecorded === tool_calls) return `${tool_calls} (results not recorded)`;
  return `${tool_calls} (${failed_tool_calls} failed${unrecorded ? `, ${unrecorded} not recorded` : ''})`;
}
