import { asObject } from '../base/json.ts';
import type { PriceTiers } from '../session/session.ts';
import { asTokenCount } from './fields.ts';

const TIER_NAME_REGEX = /^[a-z][\w-]{0,23}$/i;

/** A log could hold any text here, and these names are stored even in files without text. */
export function asTierName(value: unknown): string | undefined {
  return typeof value === 'string' && TIER_NAME_REGEX.test(value) ? value : undefined;
}

/** Anthropic gives all of these in `usage`. OpenAI gives only the service tier, beside it. */
export function parseApiTiers(value: unknown, serviceTier?: unknown): PriceTiers {
  const usage = asObject(value);
  // LiteLLM passes Anthropic's split on under OpenAI's keys.
  const split = asObject(usage.cache_creation ?? asObject(usage.prompt_tokens_details).cache_creation_token_details);
  return {
    cacheWrite1h: asTokenCount(split.ephemeral_1h_input_tokens) ?? undefined,
    speed: asTierName(usage.speed),
    serviceTier: asTierName(usage.service_tier ?? serviceTier),
  };
}

/** For two records of one response. As with tokens, the larger count is the final one. */
export function mergeTiers(earlier: PriceTiers | undefined, later: PriceTiers): PriceTiers {
  if (!earlier) return later;
  const [a, b] = [earlier.cacheWrite1h, later.cacheWrite1h];
  return {
    cacheWrite1h: a === undefined || b === undefined ? (a ?? b) : Math.max(a, b),
    speed: later.speed ?? earlier.speed,
    serviceTier: later.serviceTier ?? earlier.serviceTier,
  };
}
