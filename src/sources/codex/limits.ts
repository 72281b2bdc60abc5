import { asNumber, asObject, asString, type JsonObject } from '../../base/json.ts';
import type { RateLimitReading } from '../../session/metadata.ts';
import { toRateLimitReading } from '../metadata-collector.ts';
import { timeOf } from '../times.ts';

const MAIN_LIMIT_ID = 'codex';

/** The earliest versions flatten the two windows into prefixed keys. The next ones give the reset time as a delay. */
export function limitsIn(limits: JsonObject, time: number | null): (RateLimitReading | null)[] {
  const id = asString(limits.limit_id) ?? MAIN_LIMIT_ID;
  const name = id === MAIN_LIMIT_ID ? null : (asString(limits.limit_name) ?? id);
  return ['primary', 'secondary'].map((key) => {
    const window = asObject(limits[key]);
    const delay = asNumber(window.resets_in_seconds);
    const resetTime = timeOf(time !== null && delay !== null ? time + 1000 * delay : window.resets_at);
    return toRateLimitReading(
      window.window_minutes ?? limits[`${key}_window_minutes`],
      window.used_percent ?? limits[`${key}_used_percent`],
      { name, time, resetTime },
    );
  });
}
