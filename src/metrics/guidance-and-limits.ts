import { fullyReadFile } from '../antipatterns/file-reads.ts';
import { round } from '../base/numbers.ts';
import { type Guidance, guidanceAt, type RateLimitReading, skillNamed } from '../session/metadata.ts';
import { tookEffect } from '../session/session.ts';
import type { TaskStep } from '../tasks/task.ts';
import type { UsageLimit } from './schema.ts';

const LOADS_SKILL = /^(?:(?:activate|use|load)_?)?skill$/i;
const MAX_LOADED_GUIDANCE = 100;
const PLAIN_NAME = /^[\w .-]{1,40}$/;

function guidanceLoadedBy(step: TaskStep): Guidance | null {
  if (LOADS_SKILL.test(step.tool)) return tookEffect(step) ? skillNamed(step.description) : null;
  const file = fullyReadFile(step);
  return file === null ? null : guidanceAt(file);
}

const keyOf = ({ kind, name }: Guidance): string => `${kind} ${name}`;

/** Skips files that the agent both read and changed: it read those to edit them, not to follow them. */
export function loadedGuidance(given: Guidance[], steps: TaskStep[]): Guidance[] {
  const changed = steps.flatMap(({ changes }) => changes.flatMap(({ path }) => guidanceAt(path) ?? []));
  const changedKeys = new Set(changed.map(keyOf));
  const read = steps.flatMap((step) => guidanceLoadedBy(step) ?? []).filter((each) => !changedKeys.has(keyOf(each)));
  return [...new Map([...given, ...read].map((each) => [keyOf(each), each])).values()].slice(0, MAX_LOADED_GUIDANCE);
}

/** `fallbackTime` is used if the reading has no timestamp. */
export function usageLimitOf(
  { name, minutes, usedPercent, time, resetTime }: RateLimitReading,
  fallbackTime: number,
): UsageLimit {
  return {
    name: name === null || PLAIN_NAME.test(name) ? name : 'other',
    window_minutes: minutes,
    used_percent: round(usedPercent, 2),
    at: new Date(time ?? fallbackTime).toISOString(),
    resets_at: resetTime === null ? null : new Date(resetTime).toISOString(),
  };
}
