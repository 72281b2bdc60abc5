import { asNumber, asObject, type JsonObject } from '../../base/json.ts';
import { total } from '../../base/numbers.ts';
import type { ModelResponse, TokenUsage } from '../../session/session.ts';
import { addUsage, parseApiUsage, usageFromUncachedInput } from '../fields.ts';
import { addModelUsage, takeModelShares, type UsageByModel } from '../model-shares.ts';
import { parseApiTiers } from '../price-tiers.ts';

/** A result names a model as the settings do, such as `claude-opus-4-6[1m]`. Messages have no such suffix. */
function withoutContextSuffix(model: string): string {
  return model.replace(/\[\w+\]$/, '');
}

/** The usage of each model since the session began, including sub-agents. The costliest comes first. */
function parseModelTotals(result: JsonObject): UsageByModel {
  const models = Object.entries(asObject(result.modelUsage)).map(([name, own]) => ({ name, own: asObject(own) }));
  const totals: UsageByModel = new Map();
  for (const { name, own } of models.sort((a, b) => (asNumber(b.own.costUSD) ?? 0) - (asNumber(a.own.costUSD) ?? 0))) {
    const usage = usageFromUncachedInput({
      input: own.inputTokens,
      cacheWrite: own.cacheCreationInputTokens,
      cacheRead: own.cacheReadInputTokens,
      output: own.outputTokens,
    });
    addModelUsage(totals, withoutContextSuffix(name), usage);
  }
  return totals;
}

function sumUsage(usages: Iterable<TokenUsage | null>): TokenUsage | null {
  return [...usages].reduce((sum, each) => addUsage(sum, each), null);
}

function addToBill(response: ModelResponse, extra: TokenUsage | null): void {
  response.bill = addUsage(response.usage, extra) ?? undefined;
  if (extra && extra.input + extra.cacheWrite + extra.cacheRead > 0) response.billIsSum = true;
}

/** A result's `usage` covers the main agent's turn. It has the speed, which the messages may lack. */
function applyResultTiers(result: JsonObject, responses: ModelResponse[], last: ModelResponse): void {
  const { cacheWrite1h, speed, serviceTier } = parseApiTiers(result.usage);
  const own = responses.filter(({ thread }) => thread === null);
  for (const response of own) {
    const { tiers = {} } = response;
    response.tiers = { ...tiers, speed: tiers.speed ?? speed, serviceTier: tiers.serviceTier ?? serviceTier };
  }
  if (cacheWrite1h === undefined || !last.billIsSum) return;
  const ofOthers = total(own.map((response) => (response === last ? 0 : (response.tiers?.cacheWrite1h ?? 0))));
  last.tiers = { ...last.tiers, cacheWrite1h: Math.max(last.tiers?.cacheWrite1h ?? 0, cacheWrite1h - ofOthers) };
}

/**
 * A stream's messages lack their final output counts, and some requests have no message. So the rest of each model's
 * total is billed to its last response in the turn, or else to the main agent's.
 */
export class TurnBills {
  private billed: TokenUsage | null = null;
  private readonly billedByModel: UsageByModel = new Map();

  /** `last` is the main agent's last response in `responses`. */
  addTurn(result: JsonObject, responses: ModelResponse[], last: ModelResponse): void {
    const totals = parseModelTotals(result);
    const ofMainAgent = parseApiUsage(result.usage);
    // `--output-format json` prints no message. The main agent's model is one whose total includes its usage.
    last.model ??= [...totals].find(([, usage]) => addUsage(ofMainAgent, usage, -1) === null)?.[0] ?? null;
    const inner = responses.flatMap(({ model, innerCalls = [] }) =>
      innerCalls.map((call) => ({ ...call, model: call.model ?? model })),
    );
    const calls = [...responses, ...inner];
    for (const { model, usage } of calls) addModelUsage(this.billedByModel, model ?? '', usage);
    const counted = sumUsage([this.billed, ...calls.map(({ usage }) => usage)]);
    const stated =
      sumUsage(totals.values()) ?? sumUsage([this.billed, ofMainAgent, ...inner.map(({ usage }) => usage)]);
    const uncounted = addUsage(stated, counted, -1);
    this.billed = addUsage(counted, uncounted);
    for (const response of responses) response.outputIsFinal ||= uncounted !== null;

    // A gateway may name the models differently in the result, and then the shares are not known.
    const others = totals.has(last.model ?? '') ? [...totals].filter(([model]) => model !== last.model) : [];
    const { taken, rest } = takeModelShares(
      uncounted,
      others.map(([model, usage]) => [model, addUsage(usage, this.billedByModel.get(model) ?? null, -1)]),
    );
    const lastOfModel = new Map(responses.map((response) => [response.model, response]));
    const unlisted = taken.filter(({ model }) => !lastOfModel.has(model));
    for (const { model, usage } of taken) {
      const response = lastOfModel.get(model);
      if (response) addToBill(response, usage);
      addModelUsage(this.billedByModel, model, usage);
    }
    // These get no id of their own, or the run's transcript would no longer contain all of the stream's responses.
    if (unlisted.length > 0) last.otherModels = unlisted;
    addToBill(last, sumUsage([rest, ...unlisted.map(({ usage }) => usage)]));
    addModelUsage(this.billedByModel, last.model ?? '', rest);
    applyResultTiers(result, responses, last);
  }
}
