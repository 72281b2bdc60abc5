import { calcPrice } from '@pydantic/genai-prices';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PRICE_LIST_VERSION } from '../../src/prices/price-list.ts';
import { LIST_PRICES, type ModelUsage, Prices, usageByModel } from '../../src/prices/prices.ts';
import { readPage } from '../support/manual.ts';

const M = 1_000_000;
const SESSION = { schema_version: 2, format: 'claude-code' } as const;

function price(
  model: string,
  tokens: number[],
  more: Partial<ModelUsage> = {},
  day = '2026-04-01',
  prices = LIST_PRICES,
) {
  return prices.priceOf({ model, tokens: tokens as never, ...more }, Date.parse(day), SESSION);
}
const usd = (...args: Parameters<typeof price>) => price(...args).usd;

it('names the pinned version of the list, so that an upgrade prices the index again', () => {
  expect(PRICE_LIST_VERSION.split('/')[0]).toBe(
    JSON.parse(readPage('package.json')).dependencies['@pydantic/genai-prices'],
  );
});

it("agrees with the library's own sum for any usage", () => {
  const count = fc.integer({ min: 0, max: 150_000 });
  const model = fc.constantFrom('claude-opus-4-6', 'claude-sonnet-4-5', 'gpt-5.4', 'gemini-2.5-pro', 'deepseek-chat');
  const time = fc.integer({ min: Date.UTC(2025, 5), max: Date.UTC(2026, 11) });
  fc.assert(
    fc.property(
      model,
      time,
      fc.tuple(count, count, count, count, count),
      (name, at, [input, short, long, read, output]) => {
        const usage = {
          input_tokens: input + short + long + read,
          cache_write_tokens: short + long,
          cache_write_1h_tokens: long,
          cache_read_tokens: read,
          output_tokens: output,
        };
        const ours = LIST_PRICES.priceOf(
          { model: name, tokens: [input, short + long, read, output], cache_write_1h: long },
          at,
          SESSION,
        );
        expect(ours.usd).toBeCloseTo(calcPrice(usage, name, { timestamp: new Date(at) }).total_price, 9);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

it('prices a one-hour cache write at twice the input, and the rest of the write at 1.25 times', () => {
  expect(usd('claude-opus-4-7', [0, M, 0, 0])).toBe(6.25);
  expect(usd('claude-opus-4-7', [0, M, 0, 0], { cache_write_1h: 0.6 * M })).toBe(0.6 * 10 + 0.4 * 6.25);
});

it.each([
  ['claude-opus-4-6', 30],
  ['claude-opus-4-7', 30],
  ['claude-opus-4-8', 10],
  ['claude-opus-5', 10],
])("uses %s's own factor for fast mode", (model, expected) => {
  expect(usd(model, [M, 0, 0, 0], { speed: 'fast' })).toBe(expected);
  expect(usd(model, [M, 0, 0, 0], { speed: 'standard' })).toBe(5);
});

it.each([
  ['claude-sonnet-4-6', { speed: 'fast' }, 'claude-sonnet-4-6 (fast mode)'],
  ['gpt-5-nano', { service_tier: 'priority' }, 'gpt-5-nano (priority)'],
])('does not guess the price of %s at %j', (model, tier, name) => {
  expect(price(model, [7, 0, 0, 3], tier)).toMatchObject({ usd: null, unpricedModel: name, unpricedTokens: 10 });
});

it("follows OpenAI's service tier, and marks it as an estimate before the list has it", () => {
  const at = (service_tier: string, day: string) => price('gpt-5.5', [100_000, 0, 0, 0], { service_tier }, day);
  expect(at('priority', '2026-11-01')).toMatchObject({ usd: 1.25, estimatedUsd: 0 });
  expect(at('priority', '2026-05-01')).toMatchObject({ usd: 1.25, estimatedUsd: 1.25 });
  expect(at('flex', '2026-11-01').usd).toBe(0.25);
  expect(at('default', '2026-05-01')).toMatchObject({ usd: 0.5, estimatedUsd: 0 });
  expect(usd('claude-opus-4-7', [M, 0, 0, 0], { service_tier: 'priority' })).toBe(5);
  expect(usd('claude-opus-4-7', [M, 0, 0, 0], { service_tier: 'batch' })).toBe(2.5);
});

describe('a long prompt', () => {
  it('sets the rates of the whole request, with its cached tokens counted', () => {
    expect(usd('claude-sonnet-4-5', [1000, 0, 199_000, 1000])).toBeCloseTo(0.003 + 0.0597 + 0.015);
    expect(usd('claude-sonnet-4-5', [1000, 0, 200_000, 1000])).toBeCloseTo(0.006 + 0.12 + 0.0225);
  });

  it("is measured against the model's own threshold", () => {
    expect(usd('gpt-5.4', [250_000, 0, 0, 0])).toBeCloseTo(0.625);
    expect(usd('gpt-5.4', [280_000, 0, 0, 0])).toBeCloseTo(1.4);
  });

  it("is never inferred from a run's total", () => {
    expect(price('gpt-5.4', [M, 0, 0, 0], { is_sum: true })).toMatchObject({ usd: 2.5, estimatedUsd: 2.5 });
    const old = LIST_PRICES.priceOf({ model: 'gpt-5.4', tokens: [M, 0, 0, 0] }, 0, {
      schema_version: 1,
      format: 'copilot',
    });
    expect(old.usd).toBe(2.5);
  });
});

it('takes the price of the day', () => {
  expect(usd('claude-opus-4-6', [M, 0, 0, 0], {}, '2026-03-12T23:59:59Z')).toBe(10);
  expect(usd('claude-opus-4-6', [M, 0, 0, 0], {}, '2026-03-13T00:00:00Z')).toBe(5);
});

it.each([
  ['claude-opus-4-8', 5],
  ['claude-opus-4-20250514', 15],
  ['claude-opus-4-1-20250805', 15],
  ['claude-opus-4.6', 5],
  ['claude-opus-4-8[1m]', 5],
  ['anthropic/Claude-Haiku-4-5', 1],
  ['us.anthropic.claude-opus-4-5-20251101-v1:0', 5],
  ['claude-opus-4-5@20251101', 5],
  ['gpt-4o-2024-05-13', 5],
  ['gpt-5.3-codex-2026-02-05', 1.75],
  ['codex-mini-latest', 1.5],
  ['gemini-2.5-pro-preview-05-06', 1.25],
  ['claude-opus-4-9', null],
  ['claude-opus-4-10', null],
  ['claude-opus-4-80', null],
  ['claude-sonnet-4-5-turbo', null],
  ['gemini-3.6-flash-lite', null],
  ['gpt-5.3-codex-spark', null],
  ['sonnet', null],
  ['constructor', null],
])('matches the whole name of %s, less a date', (model, perMillion) => {
  const found = price(model, [1000, 0, 0, 0]);
  if (perMillion === null) expect(found).toMatchObject({ usd: null, unpricedModel: model, unpricedTokens: 1000 });
  else expect(found.usd).toBeCloseTo(perMillion / 1000, 9);
});

it("takes other models' parts out of a sum", () => {
  const other_models = [{ model: 'haiku', tokens: [30, 0, 0, 5] as never }];
  const parts = usageByModel({ id: '', tokens: [100, 0, null, 20], other_models }, 'opus');
  expect(parts.map(({ model, tokens }) => [model, tokens])).toEqual([
    ['opus', [70, 0, null, 15]],
    ['haiku', [30, 0, 0, 5]],
  ]);
});

describe('prices in the settings', () => {
  const prices = new Prices({
    'Atlas-3': [
      { input: 1, output: 2, from: '2026-03-01' },
      { input: 4, output: 8, cache_read: 1, from: '2026-02-01' },
    ],
    'claude-opus-4-7': { input: 1, output: 10 },
    'claude-opus-5-5 (fast mode)': { input: 8, output: 40 },
    local: { input: 0, output: 0 },
  });

  it('apply from their day, and leave out the tokens that they give no rate for', () => {
    expect(price('atlas-3', [M, 0, M, M], {}, '2026-01-31', prices)).toMatchObject({
      usd: null,
      unpricedTokens: 3 * M,
    });
    expect(price('atlas-3', [M, 0, M, M], {}, '2026-02-28', prices)).toMatchObject({ usd: 13, unpricedTokens: 0 });
    expect(price('atlas-3', [M, 0, M, M], {}, '2026-03-01', prices)).toMatchObject({ usd: 3, unpricedTokens: M });
  });

  it("keep the list's ratios for the cache and for fast mode", () => {
    expect(usd('claude-opus-4-7-20260416', [M, 0, M, M], {}, undefined, prices)).toBeCloseTo(11.1);
    expect(usd('claude-opus-4-7', [M, 0, 0, 0], { speed: 'fast' }, undefined, prices)).toBe(6);
  });

  it('can price one tier, or make a model free', () => {
    expect(usd('claude-opus-5-5', [M, 0, 0, 0], { speed: 'fast' }, undefined, prices)).toBe(8);
    expect(usd('claude-opus-5-5', [M, 0, 0, 0], {}, undefined, prices)).toBe(4);
    expect(price('local', [M, M, M, M], {}, undefined, prices)).toMatchObject({ usd: 0, unpricedTokens: 0 });
  });
});
