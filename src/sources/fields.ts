import { asNumber, asObject, asObjects, asString, asText, isObject, type JsonObject, parseJson } from '../base/json.ts';
import type { Usage } from '../session/session.ts';
import { toJson } from './input/limits.ts';

const TEXT_BLOCKS = new Set<unknown>([undefined, 'text', 'input_text', 'output_text']);

export function asTokenCount(value: unknown): number | null {
  const count = asNumber(value);
  return count !== null && count >= 0 && count <= Number.MAX_SAFE_INTEGER ? Math.round(count) : null;
}

type RawCounts = { [Figure in keyof Usage]?: unknown };

/**
 * For logs whose input count excludes cached tokens. Returns null for all zeros, which is what a proxy reports when it
 * cannot count.
 */
export function usageFromUncachedInput(counts: RawCounts): Usage | null {
  const usage = {
    input: asTokenCount(counts.input) ?? 0,
    cacheWrite: asTokenCount(counts.cacheWrite) ?? 0,
    cacheRead: asTokenCount(counts.cacheRead) ?? 0,
    output: asTokenCount(counts.output) ?? 0,
  };
  return usage.input + usage.cacheWrite + usage.cacheRead + usage.output > 0 ? usage : null;
}

/** For logs whose input count includes cached tokens. */
export function usageFromTotalInput(counts: RawCounts): Usage | null {
  const usage = usageFromUncachedInput(counts);
  return usage && { ...usage, input: Math.max(0, usage.input - usage.cacheWrite - usage.cacheRead) };
}

/** A `sign` of -1 subtracts instead. */
export function addUsage(usage: Usage | null, other: Usage | null, sign: 1 | -1 = 1): Usage | null {
  const figure = (key: keyof Usage): number => Math.max(0, (usage?.[key] ?? 0) + sign * (other?.[key] ?? 0));
  return usageFromUncachedInput({
    input: figure('input'),
    cacheWrite: figure('cacheWrite'),
    cacheRead: figure('cacheRead'),
    output: figure('output'),
  });
}

/** Reads OpenAI's or Anthropic's usage keys. OpenAI's prompt count includes cached tokens; Anthropic's does not. */
export function parseApiUsage(value: unknown): Usage | null {
  const usage = asObject(value);
  const included = asTokenCount(asObject(usage.prompt_tokens_details ?? usage.input_tokens_details).cached_tokens);
  return usageFromUncachedInput({
    input: Math.max(0, (asTokenCount(usage.prompt_tokens ?? usage.input_tokens) ?? 0) - (included ?? 0)),
    cacheWrite: usage.cache_creation_input_tokens,
    cacheRead: included ?? usage.cache_read_input_tokens,
    output: usage.completion_tokens ?? usage.output_tokens,
  });
}

/** A message's content as blocks, whether it was written as a string, one block or a list. */
export function contentBlocksOf(content: unknown): JsonObject[] {
  if (Array.isArray(content) && content.every(isObject)) return content;
  return asObjects([content].flat().map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part)));
}

export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  return contentBlocksOf(content)
    .map((block) => (TEXT_BLOCKS.has(block.type) ? asString(block.text) : null))
    .filter((text) => text !== null)
    .join('\n');
}

/** Structured results are converted to JSON text. */
export function resultTextOf(content: unknown): string {
  return textOf(content) || (isObject(content) ? toJson(content) : '');
}

export function hasImage(content: unknown): boolean {
  return contentBlocksOf(content).some((block) => /^(?:input_)?image(?:_url)?$/.test(asText(block.type)));
}

export function textOrImageMarker(content: unknown): string {
  return textOf(content).trim() || (hasImage(content) ? '[image]' : '');
}

/** A call's arguments, whether logged as an object, as JSON in a string, or as bare text. */
export function inputOf(raw: unknown): JsonObject {
  const parsed = typeof raw === 'string' && raw.trimStart().startsWith('{') ? parseJson(raw) : raw;
  if (isObject(parsed)) return parsed;
  return typeof raw === 'string' ? { input: raw } : {};
}
