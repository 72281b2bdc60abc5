import { statSync } from 'node:fs';
import {
  buildWindow,
  DEFAULT_WINDOW_DAYS,
  type Filters,
  sessionMatchesFilters,
  type Window,
} from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import { logBelongsToProject } from '../sources/claude-code/log-owner.ts';
import type { SessionProjectRef } from './project-locations.ts';
import type { LocalProject } from './projects.ts';
import type { Workspace } from './workspace.ts';

export interface ServerSessionFilters extends Filters {
  days?: number;
  until?: string;
}

/** The time range that a server's limits allow. It is relative to the current time. */
export function allowedTimeRange({ days, until }: ServerSessionFilters = {}): Pick<Window, 'start' | 'end'> {
  const { start, end } = buildWindow(days ?? DEFAULT_WINDOW_DAYS, until, Date.now());
  return {
    start: days === undefined ? Number.NEGATIVE_INFINITY : start,
    end: until === undefined ? Number.POSITIVE_INFINITY : end,
  };
}

export interface SessionAccessOptions extends Filters {
  /** Restricts to the working folder's project, unless paths, `project` or `allProjects` are given. */
  onlyHere?: boolean;
  allProjects?: boolean;
  /** The limits that the server was started with. Requests cannot widen them. */
  limits?: ServerSessionFilters;
  text?: boolean;
  /** Errors in logs last modified before this time are ignored. */
  writtenFrom?: number;
}

type SessionFilterFields = SessionProjectRef & { agent: string | null };

/** The sessions that a command may see. Unlike a filter, this also hides the others from name lists and errors. */
export interface SessionAccess {
  /** The project that the command is restricted to by default. */
  project: LocalProject | null;
  allows(origin: SessionFilterFields): boolean;
  /** Deduplicates the problems, and drops those in logs known to be out of scope. */
  filterProblems(problems: FileProblem[]): FileProblem[];
}

function modifiedTime(path: string): number {
  try {
    // SQLite writes new rows to the write-ahead log without touching the database file.
    return Math.max(statSync(path).mtimeMs, statSync(`${path}-wal`, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}

export function createSessionAccess(
  paths: string[],
  options: SessionAccessOptions,
  found: SessionFilterFields[],
  { projects, env }: Workspace,
): SessionAccess {
  const { onlyHere, allProjects, limits = {}, text, writtenFrom = Number.NEGATIVE_INFINITY } = options;
  const here = onlyHere && paths.length === 0 && !options.project && !allProjects ? projects.current() : null;
  const project = here && (here.isRepository || found.some(here.owns)) ? here : null;
  // Output without text is meant for sharing, so other projects' names must be hidden too.
  const filters = [limits, { project: text === false ? options.project : undefined }]
    .filter((each) => each.project || each.agent)
    .map((each) => projects.resolveFilters(each));
  const chosen = projects.resolveFilters({ project: options.project });
  const fits = (origin: SessionFilterFields, wanted: Filters): boolean => {
    const { project_path, project_remote, agent } = origin;
    return sessionMatchesFilters(
      { project: projects.nameOf(origin), project_path, project_remote, agent: agent ?? '' },
      wanted,
    );
  };
  const allows = (origin: SessionFilterFields): boolean =>
    (project?.owns(origin) ?? true) && filters.every((each) => fits(origin, each));
  return {
    project,
    allows,
    filterProblems(problems) {
      const distinct = [...new Map(problems.map((each) => [`${each.path} ${each.message}`, each])).values()];
      if (paths.length > 0 || distinct.length === 0) return distinct;
      const isNarrowed = project !== null || filters.some((each) => each.project) || options.project !== undefined;
      const own = found.filter((each) => allows(each) && fits(each, chosen));
      const folders = [
        ...new Set([project?.folder, ...own.map((each) => each.project_path)].flatMap((each) => each ?? [])),
      ];
      const transcripts = own.flatMap(({ source }) => source ?? []);
      return distinct.filter(
        ({ path }) =>
          modifiedTime(path) >= writtenFrom &&
          !(isNarrowed && logBelongsToProject(path, folders, transcripts, env) === false),
      );
    },
  };
}
