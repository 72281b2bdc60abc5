import { digest } from '../base/digest.ts';
import type { ModelResponse, TokenUsage } from '../session/session.ts';
import type { BilledResponse, BilledResponses, BilledTokens, SessionSummary } from './schema.ts';

type BilledCall = Pick<
  ModelResponse,
  'id' | 'time' | 'model' | 'usage' | 'bill' | 'billIsSum' | 'otherModels' | 'tiers'
>;

/** A response and its inner calls, each of which is billed like a response. */
function withInnerCalls(response: ModelResponse): BilledCall[] {
  const { id, time, model, innerCalls = [] } = response;
  return [
    response,
    ...innerCalls.map((call, at) => ({
      id: digest(id, 'inner call', at),
      time,
      model: call.model ?? model,
      usage: call.usage,
      tiers: call.tiers,
    })),
  ];
}

/** When the response was billed. One without a timestamp takes `began`, the start of its task or session. */
export function billedAt({ epoch_seconds }: BilledResponse, began: number): number {
  return epoch_seconds === undefined ? began : 1000 * epoch_seconds;
}

function toTokenList<Count>(usage: Record<keyof TokenUsage, Count>): [Count, Count, Count, Count] {
  return [usage.input, usage.cacheWrite, usage.cacheRead, usage.output];
}

export function toBilledResponses(responses: ModelResponse[]): BilledResponse[] {
  return responses.flatMap(withInnerCalls).map((call) => {
    const { id, time, model, usage, bill = usage, billIsSum, otherModels } = call;
    const { cacheWrite1h, speed, serviceTier } = call.tiers ?? {};
    return {
      id,
      tokens: bill && toTokenList(bill),
      ...(time !== null && { epoch_seconds: Math.floor(time / 1000) }),
      ...(model !== null && { model }),
      ...(bill && cacheWrite1h !== undefined && { cache_write_1h: Math.min(cacheWrite1h, bill.cacheWrite ?? 0) }),
      ...(speed && { speed }),
      ...(serviceTier && { service_tier: serviceTier }),
      ...(billIsSum && { is_sum: true }),
      ...(otherModels && {
        other_models: otherModels.map((each) => ({ model: each.model, tokens: toTokenList(each.usage) })),
      }),
    };
  });
}

export function sessionResponseLists(session: SessionSummary): BilledResponses[] {
  return [session.overhead_responses, ...session.task_metrics.map((task) => task.responses)];
}

export function responseIdsOf(responses: BilledResponses): string[] {
  return responses.ids?.() ?? Array.from(responses, ({ id }) => id);
}

function maxOfKnown(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.max(a, b);
}

/** Where two copies of a response differ, the larger count is the final one. */
export function mergeResponseCopies(a: BilledResponse, b: BilledResponse): BilledResponse {
  const tokens = a.tokens && b.tokens ? a.tokens.map((each, at) => maxOfKnown(each, b.tokens?.[at] ?? null)) : null;
  return {
    ...a,
    tokens: (tokens as BilledResponse['tokens']) ?? a.tokens ?? b.tokens,
    model: a.model ?? b.model,
    cache_write_1h: maxOfKnown(a.cache_write_1h ?? null, b.cache_write_1h ?? null) ?? undefined,
    speed: a.speed ?? b.speed,
    service_tier: a.service_tier ?? b.service_tier,
  };
}

/** Sums billed tokens. A count stays null until something records it. */
export class BilledTotal {
  private readonly sums: (number | null)[] = [null, null, null, null];

  add(tokens: (number | null)[]): void {
    const { sums } = this;
    for (let at = 0; at < tokens.length; at++) if (tokens[at] !== null) sums[at] = (sums[at] ?? 0) + (tokens[at] ?? 0);
  }

  result(): BilledTokens {
    const [input = null, cache_write = null, cache_read = null, output = null] = this.sums;
    return { input, cache_write, cache_read, output };
  }
}

/** Counts a repeated response once. Where copies differ, the largest of each count is used. */
export function totalBilledTokens(parts: BilledResponses[]): BilledTokens {
  const total = new BilledTotal();
  const merged = new Map<string, BilledResponse>();
  for (const part of parts) {
    if (part.sum) total.add(part.sum.tokens);
    else
      for (const response of part) {
        const earlier = merged.get(response.id);
        merged.set(response.id, earlier ? mergeResponseCopies(earlier, response) : response);
      }
  }
  for (const { tokens } of merged.values()) total.add(tokens ?? []);
  return total.result();
}
