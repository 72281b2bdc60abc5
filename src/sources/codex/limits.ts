import { asNumber, asObject, asString, type JsonObject } from '../../base/json.ts';
import type { LimitReading } from '../../session/side-facts.ts';
import { limitReading } from '../side-notes.ts';
import { timeOf } from '../times.ts';

const MAIN_ALLOWANCE = 'codex';

/** The first versions flatten the two windows into prefixed keys, and the next give the reset as a delay. */
export function limitsIn(limits: JsonObject, time: number | null): (LimitReading | null)[] {
  const id = asString(limits.limit_id) ?? MAIN_ALLOWANCE;
  const name = id === MAIN_ALLOWANCE ? null : (asString(limits.limit_name) ?? id);
  return ['primary', 'secondary'].map((key) => {
    const window = asObject(limits[key]);
    const delay = asNumber(window.resets_in_seconds);
    const resetTime = timeOf(time !== null && delay !== null ? time + 1000 * delay : window.resets_at);
    return limitReading(
      window.window_minutes ?? limits[`${key}_window_minutes`],
      window.used_percent ?? limits[`${key}_used_percent`],
      { name, time, resetTime },
    );
  });
}
