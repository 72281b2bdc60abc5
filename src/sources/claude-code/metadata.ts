import { asNumber, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import {
  FIVE_HOURS_MINUTES,
  type Guidance,
  guidanceFromPath,
  guidanceFromSkillName,
  type RateLimitReading,
  WEEK_MINUTES,
} from '../../session/metadata.ts';
import { contentToText } from '../fields.ts';
import { toRateLimitReading } from '../metadata-collector.ts';
import { timeOf } from '../times.ts';

const SKILL_FOLDER_LINE_REGEX = /^Base directory for this skill: (.{1,500})/;

/** A skill's text is logged as a hidden user message, whether the user or the agent invoked it. */
export function findLoadedGuidance(record: JsonObject): (Guidance | null)[] {
  if (record.type === 'user' && record.isMeta) {
    const folder = SKILL_FOLDER_LINE_REGEX.exec(contentToText(asObject(record.message).content))?.[1];
    return folder ? [guidanceFromSkillName(folder)] : [];
  }
  const { type, path, skills } = asObject(record.attachment);
  if (type === 'nested_memory') return [guidanceFromPath(asText(path))];
  return type === 'invoked_skills' ? asObjects(skills).map(({ name }) => guidanceFromSkillName(asText(name))) : [];
}

function parseRateLimit(
  type: string,
  percent: unknown,
  resetsAt: unknown,
  time: number | null,
): RateLimitReading | null {
  const [, window, name = null] = /^(five_hour|seven_day)(?:_(\w+))?$/.exec(type) ?? [];
  const minutes = window && (window === 'five_hour' ? FIVE_HOURS_MINUTES : WEEK_MINUTES);
  return toRateLimitReading(minutes, percent, { name, time, resetTime: timeOf(resetsAt) });
}

/** Reads a stream's `rate_limit_event`, which includes the utilisation only when it is near the limit. */
export function parseStreamRateLimit(info: JsonObject, time: number | null): RateLimitReading | null {
  const share = asNumber(info.utilization) ?? (info.status === 'rejected' ? 1 : null);
  return parseRateLimit(asText(info.rateLimitType), share === null ? null : 100 * share, info.resetsAt, time);
}

/** Reads the status line's `rate_limits`. Transcripts do not include them. */
export function parseStatusLineRateLimits(limits: JsonObject): RateLimitReading[] {
  return Object.entries(limits).flatMap(([type, value]) => {
    const { used_percentage, resets_at } = asObject(value);
    return parseRateLimit(type, used_percentage, resets_at, null) ?? [];
  });
}
