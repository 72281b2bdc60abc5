import { asNonEmptyString, asNumber, asObject, type JsonObject } from '../../base/json.ts';
import type { RateLimitReading } from '../../session/metadata.ts';
import { toRateLimitReading } from '../metadata-collector.ts';
import { timeOf } from '../times.ts';

const MAIN_RATE_LIMIT_ID = 'codex';

/** Reads both rate limit windows. Older versions use prefixed keys, or give the reset time as a delay. */
export function parseCodexRateLimits(limits: JsonObject, time: number | null): (RateLimitReading | null)[] {
  const id = asNonEmptyString(limits.limit_id) ?? MAIN_RATE_LIMIT_ID;
  const name = id === MAIN_RATE_LIMIT_ID ? null : (asNonEmptyString(limits.limit_name) ?? id);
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
