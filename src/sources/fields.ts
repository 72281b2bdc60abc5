import { asNumber, asObject, asObjects, asString, isObject, type JsonObject } from '../base/json.ts';
import type { Usage } from '../session/session.ts';

/** As seconds this would be the year 5138, and as milliseconds 1973, so it tells the two apart. */
const LARGEST_EPOCH_SECONDS = 1e11;
const LATEST_TIME = Date.UTC(9999, 0);
const WITHOUT_ZONE = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?$/;

/** An ISO time or an epoch. A time with no zone is read as UTC, so that it means the same on every machine. */
export function timeOf(value: unknown): number | null {
  const isIso = typeof value === 'string' && value[4] === '-';
  const epoch = isIso ? null : asNumber(value);
  let time = Number.NaN;
  if (epoch !== null) time = Math.round(epoch < LARGEST_EPOCH_SECONDS ? epoch * 1000 : epoch);
  else if (isIso) time = Date.parse(!value.endsWith('Z') && WITHOUT_ZONE.test(value) ? `${value}Z` : value);
  return time > 0 && time < LATEST_TIME ? time : null;
}

function tokenCount(value: unknown): number | null {
  const count = asNumber(value);
  return count !== null && count >= 0 && count <= Number.MAX_SAFE_INTEGER ? Math.round(count) : null;
}

/** Usage in either maker's keys. OpenAI's prompt count includes cached tokens; Anthropic's does not. */
export function usageOf(value: unknown): Usage | null {
  const usage = asObject(value);
  const prompt = tokenCount(usage.prompt_tokens ?? usage.input_tokens);
  const output = tokenCount(usage.completion_tokens ?? usage.output_tokens);
  const included = tokenCount(asObject(usage.prompt_tokens_details ?? usage.input_tokens_details).cached_tokens);
  const counts = {
    input: Math.max(0, (prompt ?? 0) - (included ?? 0)),
    cacheWrite: tokenCount(usage.cache_creation_input_tokens) ?? 0,
    cacheRead: included ?? tokenCount(usage.cache_read_input_tokens) ?? 0,
    output: output ?? 0,
  };
  // Proxies that cannot count report zeros, and no real response is free.
  return counts.input + counts.cacheWrite + counts.cacheRead + counts.output > 0 ? counts : null;
}

/** A message's content as blocks, whether it was written as a string, one block or a list. */
export function blocksOf(content: unknown): JsonObject[] {
  if (Array.isArray(content) && content.every(isObject)) return content;
  return asObjects([content].flat().map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part)));
}

export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  return blocksOf(content)
    .map((block) => (block.type === 'text' || block.type === undefined ? asString(block.text) : null))
    .filter((text) => text !== null)
    .join('\n');
}

/** A tool's result as text, also where the harness logged it as structured data. */
export function resultTextOf(content: unknown): string {
  return textOf(content) || (isObject(content) ? JSON.stringify(content) : '');
}

export function hasImage(content: unknown): boolean {
  return blocksOf(content).some((block) => block.type === 'image' || block.type === 'image_url');
}
