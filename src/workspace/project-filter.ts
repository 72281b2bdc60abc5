import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { ProjectMatcher } from '../analysis/window.ts';
import { getOrCompute, once } from '../base/once.ts';
import { isLocalPath } from '../config/project-folders.ts';
import { realPathOf } from '../config/repository.ts';
import { isExplicitPath, isInFolder } from '../session/folder-spelling.ts';
import { expandHome, pathInHome } from '../sources/folders.ts';
import type { EnvironmentVariables } from '../sources/format.ts';
import type { ProjectResolver } from './projects.ts';

/** What relative paths and `~` are resolved against. */
export interface PathBase {
  cwd: string;
  env: EnvironmentVariables;
}

function realPathIfLocal(path: string): string {
  return isLocalPath(path) && existsSync(path) ? realPathOf(path) : path;
}

/** Matches the sessions in a folder of this machine, and the other sessions of the project that the folder is in. */
function createFolderMatcher(typed: string, { cwd, env }: PathBase, projects: ProjectResolver): ProjectMatcher {
  // A shell leaves `~` as it is in quotes and in `--project=~/shop`.
  const folder = resolve(cwd, expandHome(typed, pathInHome(env)));
  const isIn = (path: string | null, parent: string): boolean => path !== null && isInFolder(path, parent);
  if (!isLocalPath(folder) || !existsSync(folder)) return ({ project_path }) => isIn(project_path, folder);
  const real = realPathOf(folder);
  const local = projects.projectContaining(real);
  const name = projects.nameOf({ project: basename(real), project_path: real });
  const alias = projects.aliasOf(real);
  const isInside = (path: string | null): boolean => isIn(path, folder) || isIn(path && realPathIfLocal(path), real);
  // A subfolder stands for itself if it has an alias or sessions of its own, as a package in a large repository does.
  const isSubfolder = local !== null && local.folder !== real;
  const isPart = isSubfolder && alias !== projects.aliasOf(local.folder);
  if (isSubfolder && !isPart && projects.loggedFolders().some(isInside))
    return ({ project_path }) => isInside(project_path);
  return ({ project, project_path, project_remote }) => {
    if (isInside(project_path)) return true;
    const isSameName =
      project === name && (project_path === null || alias !== null || projects.aliasOf(project_path) === name);
    return isSameName || (!isPart && local !== null && local.owns({ project, project_path, project_remote }));
  };
}

/**
 * Decides which sessions `--project` means. A name wins over a folder of that name. Without `base`, as for a server's
 * request, a path is only compared with the logged folders, and never looked up on disk.
 */
export function createProjectMatcher(wanted: string, base: PathBase | null, projects: ProjectResolver): ProjectMatcher {
  const matchesFolder = once(() => {
    const isName = !isExplicitPath(wanted) && projects.namesCalled(wanted).length > 0;
    return base === null || isName ? null : createFolderMatcher(wanted, base, projects);
  });
  const test: ProjectMatcher = (session) =>
    (session.project !== null && projects.isCalled(session.project, wanted)) ||
    (session.project_path !== null && isInFolder(session.project_path, wanted)) ||
    (matchesFolder()?.(session) ?? false);
  const answers = new Map<string, boolean>();
  return (session) => {
    const key = `${session.project}\0${session.project_path}\0${session.project_remote}`;
    return getOrCompute(answers, key, () => test(session));
  };
}
