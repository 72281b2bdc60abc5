import { pathOfFullyReadFile } from '../antipatterns/file-reads.ts';
import { concatMap } from '../base/concat-map.ts';
import { round } from '../base/numbers.ts';
import { type Guidance, guidanceFromPath, guidanceFromSkillName, type RateLimitReading } from '../session/metadata.ts';
import { tookEffect } from '../session/session.ts';
import type { TaskStep } from '../tasks/task.ts';
import type { UsageLimit } from './schema.ts';

const SKILL_TOOL_NAME_REGEX = /^(?:(?:activate|use|load)_?)?skill$/i;
const MAX_LOADED_GUIDANCE = 100;
const SAFE_LIMIT_NAME_REGEX = /^[\w .-]{1,40}$/;

function guidanceLoadedBy(step: TaskStep): Guidance | null {
  if (SKILL_TOOL_NAME_REGEX.test(step.tool)) return tookEffect(step) ? guidanceFromSkillName(step.description) : null;
  const file = pathOfFullyReadFile(step);
  return file === null ? null : guidanceFromPath(file);
}

const guidanceKey = ({ kind, name }: Guidance): string => `${kind} ${name}`;

/** Lists the skills and lessons that the agent was given or read. Skips those that it read in order to edit them. */
export function listLoadedGuidance(given: Guidance[], steps: TaskStep[]): Guidance[] {
  const changed = concatMap(steps, ({ changes }) => changes).map(({ path }) => guidanceFromPath(path));
  const changedKeys = new Set(changed.filter((each) => each !== null).map(guidanceKey));
  const loaded = steps.map(guidanceLoadedBy).filter((each) => each !== null);
  const read = loaded.filter((each) => !changedKeys.has(guidanceKey(each)));
  return [...new Map([...given, ...read].map((each) => [guidanceKey(each), each])).values()].slice(
    0,
    MAX_LOADED_GUIDANCE,
  );
}

/** Converts a rate limit reading to its stored form. `fallbackTime` is used if it has no timestamp. */
export function toUsageLimit(
  { name, minutes, usedPercent, time, resetTime }: RateLimitReading,
  fallbackTime: number,
): UsageLimit {
  return {
    name: name === null || SAFE_LIMIT_NAME_REGEX.test(name) ? name : 'other',
    window_minutes: minutes,
    used_percent: round(usedPercent, 2),
    at: new Date(time ?? fallbackTime).toISOString(),
    resets_at: resetTime === null ? null : new Date(resetTime).toISOString(),
  };
}
