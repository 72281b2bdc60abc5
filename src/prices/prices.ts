import { getOrCompute } from '../base/once.ts';
import { DAY_MS } from '../base/time.ts';
import type { BilledResponse, Price, SessionSummary } from '../metrics/schema.ts';
import {
  bareModelName,
  FAST_MODE,
  findListedModel,
  type ListedModel,
  type ListedPrice,
  RATE_NAMES,
  type Rates,
} from './price-list.ts';

/** A price from the settings. It applies from the UTC day `from`, or else always. */
export interface OwnPrice extends Pick<Rates, 'input' | 'output'>, Partial<Omit<Rates, 'input' | 'output'>> {
  from?: string;
}

export type OwnPrices = Record<string, OwnPrice | OwnPrice[]>;

/** One model's part of a response. */
export interface ModelUsage extends Pick<BilledResponse, 'cache_write_1h' | 'speed' | 'service_tier' | 'is_sum'> {
  model: string | null;
  tokens: NonNullable<BilledResponse['tokens']>;
}

type PartialRates = (promptTokens: number) => Partial<Rates>;

interface FoundRates {
  ratesFor: PartialRates;
  isEstimate: boolean;
}

const UNNAMED_MODEL = 'unnamed model';
const PRICED_SERVICE_TIERS = ['priority', 'fast', 'flex', 'batch'];
const FORMATS_WITH_SUMS = ['copilot', 'codex-stream', 'gemini-stream'];
const HALF_HOUR_MS = 1_800_000;
const LATEST_TIME = Date.UTC(9999, 0);

/** Splits a response by model. `model` is used if the response names none. */
export function usageByModel(response: BilledResponse, model: string | null): ModelUsage[] {
  const { tokens, cache_write_1h, speed, service_tier, is_sum, other_models } = response;
  if (!tokens) return [];
  const own = { model: response.model ?? model, tokens, cache_write_1h, speed, service_tier, is_sum };
  if (!other_models) return [own];
  const rest = tokens.map((count, at) =>
    count === null ? null : other_models.reduce((left, other) => Math.max(0, left - (other.tokens[at] ?? 0)), count),
  ) as ModelUsage['tokens'];
  return [{ ...own, tokens: rest }, ...other_models.map((other) => ({ ...other, is_sum }))];
}

function tierOf({ speed, service_tier = '' }: ModelUsage): string | null {
  if (speed === 'fast') return FAST_MODE;
  return PRICED_SERVICE_TIERS.includes(service_tier) ? service_tier : null;
}

function withTier(model: string, tier: string | null): string {
  return tier === null ? model : `${model} (${tier})`;
}

/** A rate that the settings leave out keeps its ratio to the input rate in the list. So does a tier's rate. */
function completeRates(own: OwnPrice, standard: ListedPrice | null, ofTier: ListedPrice | null): PartialRates {
  const [listed, tiered] = [standard?.ratesFor(0), ofTier?.ratesFor(0)];
  const rates: Partial<Rates> = {};
  for (const name of RATE_NAMES) {
    const rate = own[name] ?? (listed ? (own.input * listed[name]) / listed.input : own.input === 0 ? 0 : undefined);
    if (rate !== undefined) rates[name] = listed && tiered ? (rate * tiered[name]) / (listed[name] || 1) : rate;
  }
  return () => rates;
}

/** The bundled price list, with the prices in the settings over it. */
export class Prices {
  private readonly own: Map<string, OwnPrice[]>;
  private readonly isOwnByModel: Map<string, boolean> = new Map();
  private readonly listed: Map<string, ListedModel | null> = new Map();
  private readonly ratesCache: Map<string, FoundRates | null> = new Map();

  constructor(own: OwnPrices = {}) {
    const byDate = (a: OwnPrice, b: OwnPrice): number => (a.from ?? '').localeCompare(b.from ?? '');
    this.own = new Map(Object.entries(own).map(([name, each]) => [name.toLowerCase(), [each].flat().sort(byDate)]));
  }

  /** True if the settings have a price for the model, at any tier. */
  isOwn(model: string | null): boolean {
    if (model === null || this.own.size === 0) return false;
    return getOrCompute(this.isOwnByModel, model, () =>
      [null, FAST_MODE, ...PRICED_SERVICE_TIERS].some((tier) => this.ownPricesOf(model, tier)),
    );
  }

  private ownPricesOf(model: string, tier: string | null): OwnPrice[] | undefined {
    return this.own.get(withTier(model.toLowerCase(), tier)) ?? this.own.get(withTier(bareModelName(model), tier));
  }

  private findRates(model: string, tier: string | null, time: number): FoundRates | null {
    const listed = getOrCompute(this.listed, model, () => findListedModel(model));
    const period = Math.floor(time / (listed?.variesWithinDay ? HALF_HOUR_MS : DAY_MS));
    return getOrCompute(this.ratesCache, `${period} ${tier} ${model}`, () => {
      const ownAt = (wanted: string | null): OwnPrice | undefined =>
        this.ownPricesOf(model, wanted)?.findLast(({ from }) => from === undefined || Date.parse(from) <= time);
      const ofTier = listed?.priceAt(time, tier) ?? null;
      const [exact, own] = [ownAt(tier), ownAt(null)];
      const standard = (exact ?? own) && listed ? listed.priceAt(time, null) : null;
      if (exact) return { ratesFor: completeRates(exact, standard, null), isEstimate: false };
      if (own && ofTier) return { ratesFor: completeRates(own, standard, ofTier), isEstimate: ofTier.isEstimate };
      return ofTier;
    });
  }

  priceOf(usage: ModelUsage, time: number, session: Pick<SessionSummary, 'schema_version' | 'format'>): Price {
    const { model, tokens } = usage;
    // Schema 1 has no cache tier, speed or service tier, and does not mark sums.
    const lacksTiers = session.schema_version === 1;
    const is_sum = usage.is_sum ?? (lacksTiers && FORMATS_WITH_SUMS.includes(session.format));
    const [input, cacheWrite, cache_read, output] = [tokens[0] ?? 0, tokens[1] ?? 0, tokens[2] ?? 0, tokens[3] ?? 0];
    const cache_write_1h = Math.min(usage.cache_write_1h ?? 0, cacheWrite);
    const counts: Rates = { input, cache_write: cacheWrite - cache_write_1h, cache_write_1h, cache_read, output };
    const prompt = input + cacheWrite + cache_read;
    const tier = tierOf(usage);
    const found = model === null ? null : this.findRates(model, tier, Math.min(time, LATEST_TIME));
    // A sum of requests does not show whether any one of them had a long prompt.
    const rates = found?.ratesFor(is_sum ? 0 : prompt) ?? {};
    let [usd, unpricedTokens] = [null as number | null, 0];
    for (const name of RATE_NAMES) {
      const rate = rates[name];
      if (rate === undefined) unpricedTokens += counts[name];
      else usd = (usd ?? 0) + (counts[name] * rate) / 1e6;
    }
    const isEstimate = lacksTiers || found?.isEstimate || (is_sum && found?.ratesFor(prompt).input !== rates.input);
    return {
      usd,
      outputUsd: (output * (rates.output ?? 0)) / 1e6,
      estimatedUsd: isEstimate ? (usd ?? 0) : 0,
      unpricedTokens,
      unpricedModel: unpricedTokens > 0 ? withTier(model ?? UNNAMED_MODEL, tier) : null,
    };
  }
}

/** The list alone, as the index uses it. */
export const LIST_PRICES: Prices = new Prices();
