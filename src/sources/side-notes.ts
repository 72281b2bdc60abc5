import { asNumber } from '../base/json.ts';
import type { Guidance, LimitReading, SideFacts } from '../session/side-facts.ts';

const MOST_LIMITS = 8;

/** Null unless the log gives both the window and the share used. */
export function limitReading(
  minutes: unknown,
  usedPercent: unknown,
  rest: Omit<LimitReading, 'minutes' | 'usedPercent'>,
): LimitReading | null {
  const [length, used] = [asNumber(minutes), asNumber(usedPercent)];
  return length !== null && length > 0 && used !== null && used >= 0
    ? { ...rest, minutes: length, usedPercent: used }
    : null;
}

/** Collects a session's side facts. They are kept apart from its events, whose order and count the readers go by. */
export class SideNotes {
  private readonly guidance: Guidance[] = [];
  private readonly limits: Map<string, LimitReading> = new Map();

  load(guidance: Guidance | null): void {
    if (guidance) this.guidance.push(guidance);
  }

  /** Readings come in the order of time. */
  limit(reading: LimitReading | null): void {
    if (reading) this.limits.set(`${reading.name} ${reading.minutes}`, reading);
  }

  facts(): SideFacts {
    return { guidance: this.guidance, limits: [...this.limits.values()].slice(-MOST_LIMITS) };
  }
}
