import { fileReadWhole } from '../antipatterns/file-reads.ts';
import { round } from '../base/numbers.ts';
import { wentThrough } from '../session/session.ts';
import { type Guidance, guidanceAt, type LimitReading, skillNamed } from '../session/side-facts.ts';
import type { TaskStep } from '../tasks/task.ts';
import type { Limit } from './schema.ts';

const LOADS_SKILL = /^(?:(?:activate|use|load)_?)?skill$/i;
const MOST_LOADED = 100;
const PLAIN_NAME = /^[\w .-]{1,40}$/;

function loadedBy(step: TaskStep): Guidance | null {
  if (LOADS_SKILL.test(step.tool)) return wentThrough(step) ? skillNamed(step.description) : null;
  const file = fileReadWhole(step);
  return file === null ? null : guidanceAt(file);
}

const keyOf = ({ kind, name }: Guidance): string => `${kind} ${name}`;

/** A file that the session changed was read to be worked on, and not to be followed. */
export function loadedIn(given: Guidance[], steps: TaskStep[]): Guidance[] {
  const changed = steps.flatMap(({ changes }) => changes.flatMap(({ path }) => guidanceAt(path) ?? []));
  const authored = new Set(changed.map(keyOf));
  const read = steps.flatMap((step) => loadedBy(step) ?? []).filter((each) => !authored.has(keyOf(each)));
  return [...new Map([...given, ...read].map((each) => [keyOf(each), each])).values()].slice(0, MOST_LOADED);
}

/** `fallbackTime` dates a reading that has no time of its own. */
export function limitOf({ name, minutes, usedPercent, time, resetTime }: LimitReading, fallbackTime: number): Limit {
  return {
    name: name === null || PLAIN_NAME.test(name) ? name : 'other',
    window_minutes: minutes,
    used_percent: round(usedPercent, 2),
    at: new Date(time ?? fallbackTime).toISOString(),
    resets_at: resetTime === null ? null : new Date(resetTime).toISOString(),
  };
}
