import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { once } from '../base/once.ts';
import { lastPart } from '../base/path.ts';
import { projectSettingsFile } from '../config/locations.ts';
import { isLocalPath, type ProjectFolders, type SessionPlace } from '../config/project-folders.ts';
import { isHome, isInside, mainCheckout, originOf, realPathOf, repositoryRoot } from '../config/repository.ts';
import { aliasedName, aliasOf, projectOf } from '../session/project.ts';
import { claudeFolder } from '../sources/claude-code/layout.ts';
import type { Environment } from '../sources/format.ts';
import type { Engines } from './engines.ts';

export interface ProjectPlace extends SessionPlace {
  project: string | null;
}

/** A repository, or a folder with a settings file, and the test of whether a session is its own. */
export interface LocalProject {
  name: string;
  folder: string;
  isRepository: boolean;
  owns(place: ProjectPlace): boolean;
}

/** Says which project a session belongs to. The record holds what the log said, and the rest is applied on reading. */
export class Projects {
  /** Null where the working folder is in no project. */
  readonly here: () => LocalProject | null = once(() => this.at(this.cwd));
  private readonly folders: ProjectFolders;
  private readonly engines: Engines;
  private readonly env: Environment;
  private readonly cwd: string;
  private readonly hasNamedPaths: boolean;

  constructor(folders: ProjectFolders, engines: Engines, env: Environment, cwd: string, hasNamedPaths: boolean) {
    this.folders = folders;
    this.engines = engines;
    this.env = env;
    this.cwd = cwd;
    this.hasNamedPaths = hasNamedPaths;
  }

  /** A session that began in a subfolder or a worktree goes by its repository's name. */
  private nameUnder(aliases: Record<string, string>, place: ProjectPlace): string | null {
    const { project: name, project_path: path } = place;
    if (name === null) return null;
    const { root, isRoot } = this.folders.of(place);
    const isInner = root !== null && !isRoot && name === lastPart(path ?? '');
    return (
      aliasOf({ name, path }, aliases) ?? (isInner ? aliasedName({ name: basename(root), path: root }, aliases) : name)
    );
  }

  /** A repository's aliases reach its own sessions, and those whose paths were given. */
  nameOf(place: ProjectPlace): string | null {
    const here = this.here();
    const isReached = this.hasNamedPaths || !here?.isRepository || here.owns(place);
    const [own, ofHere] = [this.engines.of(place), this.engines.here].map(({ settings }) => settings.project_aliases);
    return this.nameUnder({ ...own, ...(isReached && ofHere) }, place);
  }

  at(folder: string): LocalProject | null {
    const real = realPathOf(folder);
    const checkout = repositoryRoot(real, this.env);
    if (checkout !== null) return this.repository(checkout);
    const file = projectSettingsFile(real);
    if (file === null || isHome(dirname(file), this.env)) return null;
    const top = dirname(file);
    const owns = ({ project_path, source }: ProjectPlace): boolean =>
      [project_path, source].some((path) => path && isInside(path, top));
    return { name: basename(top), folder: top, isRepository: false, owns };
  }

  private repository(checkout: string): LocalProject {
    const root = realPathOf(mainCheckout(checkout));
    const { name: logged = '', path = root } = projectOf(root, null) ?? {};
    const self = { project: logged, project_path: path };
    const name = this.nameUnder(this.engines.of({ project_path: checkout }).settings.project_aliases, self) ?? logged;
    const origin = originOf(root);
    const names = [name, logged, lastPart(origin ?? '')].map((each) => each.toLowerCase());
    const aliases = this.engines.base().settings.project_aliases;

    const test = (place: ProjectPlace): boolean => {
      const { project, project_path } = place;
      const other = this.folders.of(place).root;
      if (other === root || (other !== null && origin !== null && originOf(other) === origin)) return true;
      if (project === null) return false;
      // A name decides only where the user gave it, or the session ran in a folder that this machine lacks.
      const isElsewhere = other === null && !(isLocalPath(project_path) && existsSync(project_path));
      const given =
        aliasOf({ name: project, path: project_path }, aliases) ??
        (other && aliasOf({ name: basename(other), path: other }, aliases));
      const isNamed = Boolean(given) || isElsewhere || aliasOf({ name: logged, path }, aliases) === project;
      return isNamed && names.includes((given || project).toLowerCase());
    };
    const answers = new Map<string, boolean>();
    const owns = (place: ProjectPlace): boolean => {
      const key = `${place.project}\0${place.project_path}\0${dirname(place.source ?? '')}`;
      if (!answers.has(key)) answers.set(key, test(place));
      return answers.get(key) === true;
    };
    return { name, folder: checkout, isRepository: true, owns };
  }
}

/**
 * For a log that cannot be read. Claude Code keeps each folder's logs together under that folder's name, so it is
 * known whose they are. Null for any other place.
 */
export function isAmongLogsOf(
  path: string,
  folders: string[],
  transcripts: string[],
  env: Environment,
): boolean | null {
  const logs = join(claudeFolder(env), 'projects');
  const groupOf = (file: string): string | null => (isInside(file, logs) && relative(logs, file).split(sep)[0]) || null;
  const dashed = (name: string): string => name.replace(/[^a-zA-Z0-9]/g, '-');
  const group = groupOf(path);
  if (group === null) return null;
  if (folders.some((folder) => dashed(group) === dashed(folder)) || transcripts.some((each) => groupOf(each) === group))
    return true;
  // That may be a subfolder, or a neighbour with a longer name.
  return folders.some((folder) => dashed(group).startsWith(`${dashed(folder)}-`)) ? null : false;
}
