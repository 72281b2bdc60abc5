import { normaliseFolder } from './project.ts';

export const GUIDANCE_KINDS = ['skill', 'lesson'] as const;

/** A skill or a lesson file that was put into the agent's context. */
export interface Guidance {
  kind: (typeof GUIDANCE_KINDS)[number];
  name: string;
}

/** How much of a subscription's rate limit was used, as reported by the provider. */
export interface RateLimitReading {
  /** Null for the plan's main limit. Set for any other, such as a per-model limit. */
  name: string | null;
  minutes: number;
  usedPercent: number;
  /** Milliseconds since the epoch. */
  time: number | null;
  resetTime: number | null;
}

/** The git branch from this line of the transcript on. */
export interface BranchChange {
  line: number;
  name: string;
}

/** What a log records about a session apart from its events. */
export interface SessionMetadata {
  /** Guidance that the harness injected. Files that the agent read by itself appear in its steps. */
  guidance: Guidance[];
  /** The latest reading of each rate limit. */
  limits: RateLimitReading[];
  branches: BranchChange[];
}

export const FIVE_HOURS_MINUTES = 300;
export const WEEK_MINUTES = 10_080;

const SKILL_FILE_PATH_REGEX = /([^/]+)\/SKILL\.md$/i;
const LESSON_FILE_PATH_REGEX =
  /(?:^|\/)((?:lessons|(?<=\.(?:claude|cursor|agents?)\/)rules)\/.+\.mdc?|lessons(?:[-_]learned)?\.md)$/i;
const README_OR_TEMPLATE_REGEX = /\/(?:readme|template)\.md$/i;

/** Drops the prefix of a plugin's skill, so that the name matches the skill's folder. */
export function guidanceFromSkillName(name: string): Guidance | null {
  const bare = /([\p{L}\d][\p{L}\d_.-]{0,79})$/u.exec(name.slice(-200).trim())?.[1];
  return bare ? { kind: 'skill', name: bare } : null;
}

/** The skill or lesson file at this path, if any. Its name omits parent folders, to be the same in every checkout. */
export function guidanceFromPath(path: string): Guidance | null {
  const file = normaliseFolder(path.slice(-300));
  const [skill, lesson] = [SKILL_FILE_PATH_REGEX.exec(file)?.[1], LESSON_FILE_PATH_REGEX.exec(file)?.[1]];
  if (skill) return guidanceFromSkillName(skill);
  return lesson && !README_OR_TEMPLATE_REGEX.test(lesson) ? { kind: 'lesson', name: lesson } : null;
}
