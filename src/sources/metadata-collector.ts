import { asNonEmptyString, asNumber } from '../base/json.ts';
import type { BranchChange, Guidance, RateLimitReading, SessionMetadata } from '../session/metadata.ts';

const MAX_RATE_LIMIT_READINGS = 8;

/** Returns null unless the log gives both the window and the percentage used. */
export function toRateLimitReading(
  minutes: unknown,
  usedPercent: unknown,
  rest: Omit<RateLimitReading, 'minutes' | 'usedPercent'>,
): RateLimitReading | null {
  const [length, used] = [asNumber(minutes), asNumber(usedPercent)];
  return length !== null && length > 0 && used !== null && used >= 0
    ? { ...rest, minutes: length, usedPercent: used }
    : null;
}

/** Metadata is kept separate from the events, because readers depend on the order and number of events. */
export class MetadataCollector {
  private readonly guidance: Guidance[] = [];
  private readonly limits: Map<string, RateLimitReading> = new Map();
  private readonly branches: BranchChange[] = [];

  addGuidance(guidance: Guidance | null): void {
    if (guidance) this.guidance.push(guidance);
  }

  /** Readings arrive in time order, so the latest one wins. */
  addRateLimit(reading: RateLimitReading | null): void {
    if (reading) this.limits.set(`${reading.name} ${reading.minutes}`, reading);
  }

  addBranch(line: number, value: unknown): void {
    const name = asNonEmptyString(value);
    if (name !== null && name !== this.branches.at(-1)?.name) this.branches.push({ line, name });
  }

  result(): SessionMetadata {
    return {
      guidance: this.guidance,
      limits: [...this.limits.values()].slice(-MAX_RATE_LIMIT_READINGS),
      branches: this.branches,
    };
  }
}
