import { asObject, type JsonObject } from '../../base/json.ts';
import { total } from '../../base/numbers.ts';
import type { TokenUsage } from '../../session/session.ts';
import { addUsage, asTokenCount, usageFromTotalInput } from '../fields.ts';

/** The two figures that both the messages and a shutdown give. Null if the log lacks one. */
interface Counts {
  output: number | null;
  requests: number | null;
}

interface Total {
  usage: TokenUsage;
  counts: Counts;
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
  private loggedOutput: number = 0;
  private hasLostRun: boolean = false;

  addMessage(output: number | null): void {
    this.ofRun = addCounts(this.ofRun, { output, requests: 1 });
    this.sinceShutdown = addCounts(this.sinceShutdown, { output, requests: 1 });
    this.loggedOutput += output ?? 0;
  }

  startRun(): void {
    this.ofRun = { output: 0, requests: 0 };
  }

  /** Returns what the shutdown adds to the bill. */
  addShutdown(data: JsonObject): TokenUsage | null {
    const models = Object.values(asObject(data.modelMetrics)).map(asObject);
    const usage = models
      .map((model) => asObject(model.usage))
      .map(({ inputTokens: input, outputTokens: output, cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite }) =>
        usageFromTotalInput({ input, output, cacheRead, cacheWrite }),
      )
      .reduce((sum, each) => addUsage(sum, each), null);
    if (!usage) return null;
    const requests = total(models.map((model) => asTokenCount(asObject(model.requests).count) ?? 0)) || null;
    const counts = { output: usage.output, requests };
    const before = this.findIncludedTotal(counts);
    const added = addUsage(usage, before?.usage ?? null, -1);
    const figure = this.sinceShutdown.output === null ? 'requests' : 'output';
    const covered = (counts[figure] ?? Number.POSITIVE_INFINITY) - (before?.counts[figure] ?? 0);
    const [since, last] = [this.sinceShutdown[figure] ?? 0, this.ofRun[figure] ?? 0];
    this.hasLostRun ||= since > last && covered < since;
    const bill = added && { ...added, output: Math.max(0, added.output - this.loggedOutput) };
    const gained = { output: added?.output ?? 0, requests: requests && requests - (before?.counts.requests ?? 0) };
    this.all = {
      usage: addUsage(this.all?.usage ?? null, added) ?? usage,
      counts: this.all ? addCounts(this.all.counts, gained) : counts,
    };
    this.latest = { usage, counts };
    this.loggedOutput = 0;
    this.startRun();
    this.sinceShutdown = this.ofRun;
    return bill;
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
