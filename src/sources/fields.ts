import {
  asNonEmptyString,
  asNumber,
  asObject,
  asObjects,
  asText,
  isObject,
  type JsonObject,
  parseJson,
} from '../base/json.ts';
import type { TokenUsage } from '../session/session.ts';
import { stringifyWithDepthLimit } from './input/limits.ts';

const TEXT_BLOCK_TYPES = new Set<unknown>([undefined, 'text', 'input_text', 'output_text']);

export function asTokenCount(value: unknown): number | null {
  const count = asNumber(value);
  return count !== null && count >= 0 && count <= Number.MAX_SAFE_INTEGER ? Math.round(count) : null;
}

type RawTokenCounts = { [Figure in keyof TokenUsage]?: unknown };

/**
 * For logs whose input count excludes cached tokens. Returns null for all zeros, which is what a proxy reports when it
 * cannot count.
 */
export function usageFromUncachedInput(counts: RawTokenCounts): TokenUsage | null {
  const usage = {
    input: asTokenCount(counts.input) ?? 0,
    cacheWrite: asTokenCount(counts.cacheWrite) ?? 0,
    cacheRead: asTokenCount(counts.cacheRead) ?? 0,
    output: asTokenCount(counts.output) ?? 0,
  };
  return usage.input + usage.cacheWrite + usage.cacheRead + usage.output > 0 ? usage : null;
}

/** For logs whose input count includes cached tokens. */
export function usageFromTotalInput(counts: RawTokenCounts): TokenUsage | null {
  const usage = usageFromUncachedInput(counts);
  return usage && { ...usage, input: Math.max(0, usage.input - usage.cacheWrite - usage.cacheRead) };
}

/** Adds two sets of token counts. A `sign` of -1 subtracts instead. */
export function addUsage(usage: TokenUsage | null, other: TokenUsage | null, sign: 1 | -1 = 1): TokenUsage | null {
  const figure = (key: keyof TokenUsage): number => Math.max(0, (usage?.[key] ?? 0) + sign * (other?.[key] ?? 0));
  return usageFromUncachedInput({
    input: figure('input'),
    cacheWrite: figure('cacheWrite'),
    cacheRead: figure('cacheRead'),
    output: figure('output'),
  });
}

/** Reads OpenAI's or Anthropic's usage keys. OpenAI's prompt count includes cached tokens; Anthropic's does not. */
export function parseApiUsage(value: unknown): TokenUsage | null {
  const usage = asObject(value);
  const details = asObject(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const [read, written] = [asTokenCount(details.cached_tokens), asTokenCount(details.cache_write_tokens)];
  return usageFromUncachedInput({
    input: Math.max(0, (asTokenCount(usage.prompt_tokens ?? usage.input_tokens) ?? 0) - (read ?? 0) - (written ?? 0)),
    cacheWrite: written ?? usage.cache_creation_input_tokens,
    cacheRead: read ?? usage.cache_read_input_tokens,
    output: usage.completion_tokens ?? usage.output_tokens,
  });
}

/** A message's content as blocks, whether it was written as a string, one block or a list. */
export function toContentBlocks(content: unknown): JsonObject[] {
  if (Array.isArray(content) && content.every(isObject)) return content;
  return asObjects([content].flat().map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part)));
}

export function contentToText(content: unknown): string {
  if (typeof content === 'string') return content;
  return toContentBlocks(content)
    .map((block) => (TEXT_BLOCK_TYPES.has(block.type) ? asNonEmptyString(block.text) : null))
    .filter((text) => text !== null)
    .join('\n');
}

/** The text of a tool's result. A structured result is converted to JSON. */
export function toolResultToText(content: unknown): string {
  return contentToText(content) || (isObject(content) ? stringifyWithDepthLimit(content) : '');
}

export function hasImage(content: unknown): boolean {
  return toContentBlocks(content).some((block) => /^(?:input_)?image(?:_url)?$/.test(asText(block.type)));
}

export function textOrImageMarker(content: unknown): string {
  return contentToText(content).trim() || (hasImage(content) ? '[image]' : '');
}

/** A call's arguments, whether logged as an object, as JSON in a string, or as bare text. */
export function parseToolInput(raw: unknown): JsonObject {
  const parsed = typeof raw === 'string' && raw.trimStart().startsWith('{') ? parseJson(raw) : raw;
  if (isObject(parsed)) return parsed;
  return typeof raw === 'string' ? { input: raw } : {};
}
