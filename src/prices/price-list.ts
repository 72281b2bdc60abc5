import { createRequire } from 'node:module';
import type { MatchLogic, ModelPrice, PriceCalculation, PriceContext } from '@pydantic/genai-prices';
import { once } from '../base/once.ts';

/** The day on which the pinned version of `@pydantic/genai-prices` was published. */
export const PRICE_LIST_DATE = '2026-10-15';
/**
 * The library's version, then a number to raise whenever our own code changes a price. The index prices its sessions
 * again when either changes.
 */
export const PRICE_LIST_VERSION = '0.1.13/1';

export const RATE_NAMES = ['input', 'cache_write', 'cache_write_1h', 'cache_read', 'output'] as const;

/** Dollars for a million tokens. */
export type Rates = Record<(typeof RATE_NAMES)[number], number>;

export interface ListedModel {
  /** True if the price depends on the time of day. */
  variesWithinDay: boolean;
  /** Null if the list has no price for this speed or service tier. */
  priceAt(time: number, tier: string | null): ListedPrice | null;
}

export interface ListedPrice {
  /** The size of one request's whole prompt picks the rates for all of that request. */
  ratesFor(promptTokens: number): Rates;
  isEstimate: boolean;
}

/** The tier of Anthropic's fast mode, which the list does not cover. */
export const FAST_MODE = 'fast mode';
const FAST_MODE_FACTORS: Record<string, number> = {
  'claude-opus-4-6': 6,
  'claude-opus-4-7': 6,
  'claude-opus-4-8': 2,
  'claude-opus-5': 2,
};

const DATE_SUFFIX_REGEX = /[-@]20\d\d-?\d\d-?\d\d$/;
/** What may follow a listed name without naming another model. */
const SAME_MODEL_SUFFIX_REGEX = /^(?:[-@](?:20\d\d-?\d\d-?\d\d|\d\d-\d\d(?:\d\d)?|latest|preview|customtools))*$/;
const MAX_NAME_LENGTH = 200;

/** Loading takes 50 ms, and a report that finds every price in the index does not need it. */
const library = once((): typeof import('@pydantic/genai-prices') =>
  createRequire(import.meta.url)('@pydantic/genai-prices'),
);

/** Removes what gateways, Bedrock and Claude Code add to a name, and its date. */
export function bareModelName(model: string): string {
  return model
    .slice(-MAX_NAME_LENGTH)
    .toLowerCase()
    .replace(/^.*\//, '')
    .replace(/^(?:[a-z-]+\.)?anthropic\.(.*?)(?:-v\d+(?::\d+)?)?$/, '$1')
    .replace(/\[\w+\]$/, '')
    .replace(DATE_SUFFIX_REGEX, '');
}

/** The library also accepts any name that begins with a listed one, which would price a new model as an old one. */
function matchesWholeName(logic: MatchLogic, name: string): boolean {
  if ('or' in logic) return logic.or.some((each) => matchesWholeName(each, name));
  if ('and' in logic) return logic.and.some((each) => matchesWholeName(each, name));
  if ('regex' in logic) return new RegExp(logic.regex).exec(name)?.[0] === name;
  const listed = String(Object.values(logic)[0]).toLowerCase();
  return name.startsWith(listed) && SAME_MODEL_SUFFIX_REGEX.test(name.slice(listed.length));
}

function toRates(prices: ModelPrice, promptTokens: number): Rates {
  const rate = (name: string): number | undefined => {
    const price = prices[`${name}_mtok`];
    if (typeof price !== 'object') return price;
    return price.tiers.findLast(({ start }) => promptTokens > start)?.price ?? price.base;
  };
  // A provider with no price for its cache bills those tokens as input.
  const input = rate('input') ?? 0;
  const cache_write = rate('cache_write') ?? input;
  return {
    input,
    cache_write,
    cache_write_1h: rate('cache_write_1h') ?? cache_write,
    cache_read: rate('cache_read') ?? input,
    output: rate('output') ?? 0,
  };
}

function mapRates(rate: (name: keyof Rates) => number): Rates {
  return Object.fromEntries(RATE_NAMES.map((name) => [name, rate(name)])) as Rates;
}

function toListedModel(name: string, { model, provider }: PriceCalculation): ListedModel {
  const pricesAt = (time: number, priceContext?: PriceContext): ModelPrice =>
    library().calcPrice({}, name, { providerId: provider.id, timestamp: new Date(time), priceContext })?.model_price ??
    {};
  return {
    variesWithinDay:
      Array.isArray(model.prices) && model.prices.some(({ constraint }) => constraint?.type === 'time_of_date'),
    priceAt(time: number, tier: string | null): ListedPrice | null {
      const standard = pricesAt(time);
      const scaled = (factorOf: (rate: keyof Rates, size: number) => number, isEstimate: boolean): ListedPrice => ({
        ratesFor(size: number): Rates {
          const rates = toRates(standard, size);
          return mapRates((rate) => rates[rate] * factorOf(rate, size));
        },
        isEstimate,
      });
      if (tier === FAST_MODE) {
        const factor = FAST_MODE_FACTORS[model.id];
        return factor === undefined ? null : scaled(() => factor, false);
      }
      const context: PriceContext = tier === 'batch' ? { processing: tier } : { service_tier: tier ?? '' };
      const starts = (model.price_variants ?? [])
        .filter(({ when }) => Object.entries(context).every(([key, value]) => when[key] === value))
        .map(({ constraint }) => (constraint?.type === 'start_date' ? Date.parse(constraint.start_date) : time));
      if (starts.length === 0) {
        // Anthropic's priority tier reserves capacity at the standard prices.
        const isStandard = tier === null || (tier === 'priority' && provider.id === 'anthropic');
        return isStandard ? { ratesFor: (size) => toRates(standard, size), isEstimate: false } : null;
      }
      // The list has the tiers' prices only from late 2026. Earlier days take the first ratio to the standard price.
      const listed = Math.max(time, Math.min(...starts));
      const [ofTier, ofStandard] = [pricesAt(listed, context), pricesAt(listed)];
      return scaled(
        (rate, size) => toRates(ofTier, size)[rate] / (toRates(ofStandard, size)[rate] || 1),
        listed > time,
      );
    },
  };
}

/** Null unless the bundled list has a price for exactly this model. The list is never updated over the network. */
export function findListedModel(model: string): ListedModel | null {
  const bare = bareModelName(model);
  // Some dated versions have prices of their own.
  const dated = bare + (DATE_SUFFIX_REGEX.exec(model.slice(-MAX_NAME_LENGTH))?.[0] ?? '');
  for (const name of new Set([dated, bare])) {
    const { calcPrice } = library();
    const found = calcPrice({}, name) ?? calcPrice({}, name, { providerId: 'openai' });
    const hasPrice = found?.model_price.input_mtok && found.model_price.output_mtok;
    if (hasPrice && matchesWholeName(found.model.match, name)) return toListedModel(name, found);
  }
  return null;
}
