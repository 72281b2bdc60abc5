import { normaliseFolder } from './project.ts';

export const GUIDANCE_KINDS = ['skill', 'lesson'] as const;

/** A skill or a lesson file that was put into the agent's context. */
export interface Guidance {
  kind: (typeof GUIDANCE_KINDS)[number];
  name: string;
}

/** How much of a subscription's allowance was used, as its provider reported it. */
export interface RateLimitReading {
  /** For an allowance other than the plan's main one, such as that of one model. */
  name: string | null;
  minutes: number;
  usedPercent: number;
  /** Milliseconds since the epoch. */
  time: number | null;
  resetTime: number | null;
}

/** What a log records about a session that is no part of its work. */
export interface SessionMetadata {
  /** Given to the agent by its harness. What it loaded by itself shows in its steps. */
  guidance: Guidance[];
  /** The last reading of each allowance. */
  limits: RateLimitReading[];
}

export const FIVE_HOURS_MINUTES = 300;
export const WEEK_MINUTES = 10_080;

const SKILL_FILE = /([^/]+)\/SKILL\.md$/i;
const LESSON_FILE =
  /(?:^|\/)((?:lessons|(?<=\.(?:claude|cursor|agents?)\/)rules)\/.+\.mdc?|lessons(?:[-_]learned)?\.md)$/i;
const INDEX_FILE = /\/(?:readme|template)\.md$/i;

/** A plugin's skill is called with a prefix that its folder lacks. */
export function skillNamed(name: string): Guidance | null {
  const bare = /([\p{L}\d][\p{L}\d_.-]{0,79})$/u.exec(name.slice(-200).trim())?.[1];
  return bare ? { kind: 'skill', name: bare } : null;
}

/** Named without the folders above it, so that it is the same in every checkout. */
export function guidanceAt(path: string): Guidance | null {
  const file = normaliseFolder(path.slice(-300));
  const [skill, lesson] = [SKILL_FILE.exec(file)?.[1], LESSON_FILE.exec(file)?.[1]];
  if (skill) return skillNamed(skill);
  return lesson && !INDEX_FILE.test(lesson) ? { kind: 'lesson', name: lesson } : null;
}
