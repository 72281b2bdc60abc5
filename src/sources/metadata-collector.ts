import { asNumber } from '../base/json.ts';
import type { Guidance, RateLimitReading, SessionMetadata } from '../session/metadata.ts';

const MAX_LIMITS = 8;

/** Null unless the log gives both the window and the share used. */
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

/** Collects a session's side facts. They are kept apart from its events, whose order and count the readers go by. */
export class MetadataCollector {
  private readonly guidance: Guidance[] = [];
  private readonly limits: Map<string, RateLimitReading> = new Map();

  addGuidance(guidance: Guidance | null): void {
    if (guidance) this.guidance.push(guidance);
  }

  /** Readings come in the order of time. */
  addLimit(reading: RateLimitReading | null): void {
    if (reading) this.limits.set(`${reading.name} ${reading.minutes}`, reading);
  }

  result(): SessionMetadata {
    return { guidance: this.guidance, limits: [...this.limits.values()].slice(-MAX_LIMITS) };
  }
}
