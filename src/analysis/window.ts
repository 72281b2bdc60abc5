import { UserError } from '../base/errors.ts';
import { getOrCompute } from '../base/once.ts';
import { lastPathSegment } from '../base/path.ts';
import { DAY_MS } from '../base/time.ts';
import { isExplicitPath } from '../session/folder-spelling.ts';
import type { TaskInSession } from './distinct-tasks.ts';

export const DEFAULT_WINDOW_DAYS = 30;
export const MAX_WINDOW_DAYS = 100_000;

/** Whole local days: from `start` up to, but not including, `end`. */
export interface Window {
  days: number;
  start: number;
  end: number;
}

export interface Filters {
  /** A project's name or remote, a folder in it, or a parent folder. */
  project?: string;
  agent?: string;
  /** A model's name, or else any part of one. */
  model?: string;
}

type ProjectFields = Pick<TaskInSession['session'], 'project' | 'project_path' | 'project_remote'>;

/** Tests a session that already has the project name that reports use. */
export type ProjectMatcher = (session: ProjectFields) => boolean;

/** Kept beside the filters and not in them, because reports return their filters as plain data. */
const projectMatchers: WeakMap<Filters, ProjectMatcher> = new WeakMap();

/** A copy of the filters, for which `matcher` decides what `project` means. */
export function withProjectMatcher<Given extends Filters>(filters: Given, matcher: ProjectMatcher): Given {
  const copy = { ...filters };
  projectMatchers.set(copy, matcher);
  return copy;
}

/** A `project` filter without the folders above the project, which are private and differ between machines. */
export function portableProjectFilter(project: string): string {
  return isExplicitPath(project) ? lastPathSegment(project.replace(/(?<=.)[\\/]$/, '')) : project;
}

export const FILTER_NAMES = ['project', 'agent', 'model'] as const;

/** A page formats a date for every task and point, and few of them differ. */
const formattedDays: Map<number, string> = new Map();

export function formatLocalDate(time: number): string {
  const date = new Date(time);
  const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
  const format = (): string => new Date(Date.UTC(year, month, day)).toISOString().slice(0, 10);
  return getOrCompute(formattedDays, (year * 12 + month) * 32 + day, format);
}

/**
 * The start of the local day that is `days` days after `time`. Uses the calendar, because not every day has 24 hours.
 */
export function addDays(time: number, days: number): number {
  const date = new Date(time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days).getTime();
}

/** `start` and `end` must be the starts of local days. */
export function daysBetween(start: number, end: number): number {
  return Math.round((end - start) / DAY_MS);
}

/** `origin` is the flag or key that the date came from. */
export function parseDayStart(date: string, origin: string): number {
  const noon = Date.parse(`${date}T12:00:00`);
  // Date.parse reads 30 February as 2 March, so check that the date survives a round trip.
  if (Number.isNaN(noon) || formatLocalDate(noon) !== date)
    throw new UserError(`${origin} must be a date like 2026-01-31, not "${date}"`);
  return addDays(noon, 0);
}

export function buildWindow(days: number, until: string | undefined, now: number): Window {
  if (!Number.isInteger(days) || days < 1 || days > MAX_WINDOW_DAYS) {
    throw new UserError(`--days must be a whole number from 1 to ${MAX_WINDOW_DAYS}, not ${days}`);
  }
  const lastDay = until === undefined ? now : parseDayStart(until, '--until');
  return { days, start: addDays(lastDay, 1 - days), end: addDays(lastDay, 1) };
}

export function previousWindow({ days, start }: Window): Window {
  return { days, start: addDays(start, -days), end: start };
}

export function isInWindow(time: number, { start, end }: Window): boolean {
  return time >= start && time < end;
}

/** Unless the filters come from `ProjectResolver.resolveFilters`, `project` matches only a project's full name. */
export function sessionMatchesFilters(session: ProjectFields & { agent: string | null }, filters: Filters): boolean {
  const { project, agent } = filters;
  if (!project && !agent) return true;
  const isNamed = (name: string | null, wanted: string): boolean => name?.toLowerCase() === wanted.toLowerCase();
  const matchesProject = !project || (projectMatchers.get(filters)?.(session) ?? isNamed(session.project, project));
  return matchesProject && (!agent || isNamed(session.agent, agent));
}

/** Lists the models that a `model` filter is looked up among. */
export type KnownModels = () => string[];

/**
 * Tests a model against each name that is given. A name means the known model that it equals, or else every model that
 * contains it. So `gpt-5` never means `gpt-5-mini` if both exist, even in a project that has only the latter.
 */
export function createModelMatcher(
  names: (string | undefined)[],
  knownModels: KnownModels,
): (model: string | null) => boolean {
  const tests = names.flatMap((name) => {
    const wanted = name?.toLowerCase();
    if (!wanted) return [];
    const isExact = knownModels().some((model) => model.toLowerCase() === wanted);
    return (model: string): boolean => (isExact ? model === wanted : model.includes(wanted));
  });
  return (model) => tests.length === 0 || (model !== null && tests.every((test) => test(model.toLowerCase())));
}

export function filterTasks(entries: TaskInSession[], filters: Filters, knownModels: KnownModels): TaskInSession[] {
  if (FILTER_NAMES.every((name) => !filters[name])) return entries;
  const matchesModel = createModelMatcher([filters.model], knownModels);
  return entries.filter(({ session, task }) => sessionMatchesFilters(session, filters) && matchesModel(task.model));
}
