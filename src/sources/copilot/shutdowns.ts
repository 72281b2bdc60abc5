import { asObject, type JsonObject } from '../../base/json.ts';
import { total } from '../../base/numbers.ts';
import type { TokenUsage } from '../../session/session.ts';
import { addUsage, asTokenCount, usageFromTotalInput } from '../fields.ts';
import { addModelUsage, takeModelShares, type UsageByModel } from '../model-shares.ts';

/** The two figures that both the messages and a shutdown give. Null if the log lacks one. */
interface Counts {
  output: number | null;
  requests: number | null;
}

interface ModelBill {
  model: string | null;
  usage: TokenUsage;
}

interface Total {
  usage: TokenUsage;
  byModel: UsageByModel;
  counts: Counts;
}

function parseModelUsage(metrics: unknown): TokenUsage | null {
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = asObject(asObject(metrics).usage);
  return usageFromTotalInput({
    input: inputTokens,
    output: outputTokens,
    cacheRead: cacheReadTokens,
    cacheWrite: cacheWriteTokens,
  });
}

function addCounts(a: Counts, b: Counts): Counts {
  const sum = (figure: keyof Counts): number | null =>
    a[figure] === null || b[figure] === null ? null : a[figure] + b[figure];
  return { output: sum('output'), requests: sum('requests') };
}

/**
 * Input tokens are logged only at a shutdown. Older versions give each run's own, newer ones the session's running
 * total, and a run that ends with `/new` or a crash has none. The messages' output counts tell these apart.
 */
export class ShutdownTotals {
  private latest: Total | null = null;
  /** What the shutdowns so far add up to. It differs from `latest` if the session began in an older version. */
  private all: Total | null = null;
  private ofRun: Counts = { output: 0, requests: 0 };
  private sinceShutdown: Counts = this.ofRun;
  private readonly loggedOutput: Map<string | null, number> = new Map();
  private hasLostRun: boolean = false;

  addMessage(output: number | null, model: string | null): void {
    this.ofRun = addCounts(this.ofRun, { output, requests: 1 });
    this.sinceShutdown = addCounts(this.sinceShutdown, { output, requests: 1 });
    this.loggedOutput.set(model, (this.loggedOutput.get(model) ?? 0) + (output ?? 0));
  }

  startRun(): void {
    this.ofRun = { output: 0, requests: 0 };
  }

  /** Returns what the shutdown adds to each model's bill. */
  addShutdown(data: JsonObject): ModelBill[] {
    const metrics = asObject(data.modelMetrics);
    const models = Object.values(metrics).map(asObject);
    const byModel: UsageByModel = new Map(Object.entries(metrics).map(([name, own]) => [name, parseModelUsage(own)]));
    const usage = [...byModel.values()].reduce((sum, each) => addUsage(sum, each), null);
    if (!usage) return [];
    const requests = total(models.map((model) => asTokenCount(asObject(model.requests).count) ?? 0)) || null;
    const counts = { output: usage.output, requests };
    const before = this.findIncludedTotal(counts);
    const added = addUsage(usage, before?.usage ?? null, -1);
    const figure = this.sinceShutdown.output === null ? 'requests' : 'output';
    const covered = (counts[figure] ?? Number.POSITIVE_INFINITY) - (before?.counts[figure] ?? 0);
    const [since, last] = [this.sinceShutdown[figure] ?? 0, this.ofRun[figure] ?? 0];
    this.hasLostRun ||= since > last && covered < since;
    const gains: UsageByModel = new Map(
      [...byModel].map(([model, own]) => [model, addUsage(own, before?.byModel.get(model) ?? null, -1)]),
    );
    const bills = added ? this.divideAmongModels(added, gains) : [];
    const allByModel: UsageByModel = new Map(this.all?.byModel);
    for (const [model, gain] of gains) addModelUsage(allByModel, model, gain);
    const gained = { output: added?.output ?? 0, requests: requests && requests - (before?.counts.requests ?? 0) };
    this.all = {
      usage: addUsage(this.all?.usage ?? null, added) ?? usage,
      byModel: allByModel,
      counts: this.all ? addCounts(this.all.counts, gained) : counts,
    };
    this.latest = { usage, byModel, counts };
    this.loggedOutput.clear();
    this.startRun();
    this.sinceShutdown = this.ofRun;
    return bills;
  }

  /** Leaves out the output that the messages have already billed. */
  private divideAmongModels(added: TokenUsage, gains: UsageByModel): ModelBill[] {
    const less = (usage: TokenUsage, logged: number): TokenUsage => ({
      ...usage,
      output: Math.max(0, usage.output - logged),
    });
    const shares = [...gains].flatMap(([model, gain]): [string, TokenUsage][] =>
      gain ? [[model, less(gain, this.loggedOutput.get(model) ?? 0)]] : [],
    );
    const bill = less(added, total([...this.loggedOutput.values()]));
    const { taken, rest } = takeModelShares(bill, shares);
    return rest || taken.length === 0 ? [...taken, { model: null, usage: rest ?? bill }] : taken;
  }

  lacksSomeInput(): boolean {
    return this.hasLostRun || this.sinceShutdown.requests !== 0;
  }

  /** The earlier total that this one includes, if adding it to the new messages comes nearer than they do alone. */
  private findIncludedTotal(counts: Counts): Total | null {
    const figure = this.ofRun.output === null ? 'requests' : 'output';
    const [now, added] = [counts[figure], this.ofRun[figure]];
    if (now === null || added === null) return null;
    const distance = (earlier: Total | null): number => Math.abs(now - added - (earlier?.counts[figure] ?? 0));
    return [this.latest, this.all]
      .filter((earlier) => (earlier?.counts.requests ?? 0) <= (counts.requests ?? Number.POSITIVE_INFINITY))
      .reduce((best, earlier) => (distance(earlier) < distance(best) ? earlier : best), null);
  }
}
