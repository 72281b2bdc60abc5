import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { once } from '../base/once.ts';
import { lastPathSegment } from '../base/path.ts';
import { findProjectSettingsFile } from '../config/locations.ts';
import { isLocalPath, type ProjectFolders, type SessionLocation } from '../config/project-folders.ts';
import {
  isHome,
  isInside,
  listWorktreeFolders,
  mainCheckout,
  readOriginRemote,
  realPathOf,
  repositoryRoot,
} from '../config/repository.ts';
import { findProjectAlias, inferProject, projectAliasOrName } from '../session/project.ts';
import type { EnvironmentVariables } from '../sources/format.ts';
import type { ProjectEngines } from './engines.ts';

export interface SessionProjectRef extends SessionLocation {
  project: string | null;
}

/** A repository or a folder with a settings file. `owns` tests whether a session belongs to it. */
export interface LocalProject {
  name: string;
  folder: string;
  isRepository: boolean;
  owns(ref: SessionProjectRef): boolean;
}

/** Resolves a session's project. The stored metrics keep the logged name, and aliases are applied on read. */
export class ProjectResolver {
  /** Null if the working folder is not in a project. */
  readonly current: () => LocalProject | null = once(() => this.projectContaining(this.cwd));
  private readonly folders: ProjectFolders;
  private readonly engines: ProjectEngines;
  private readonly env: EnvironmentVariables;
  private readonly cwd: string;
  private readonly hasNamedPaths: boolean;

  constructor(
    folders: ProjectFolders,
    engines: ProjectEngines,
    env: EnvironmentVariables,
    cwd: string,
    hasNamedPaths: boolean,
  ) {
    this.folders = folders;
    this.engines = engines;
    this.env = env;
    this.cwd = cwd;
    this.hasNamedPaths = hasNamedPaths;
  }

  /** The project's name after aliases. A session started in a subfolder or worktree uses its repository's. */
  private nameWithAliases(aliases: Record<string, string>, ref: SessionProjectRef): string | null {
    const { project: name, project_path: path } = ref;
    const { root, isRoot } = this.folders.forSession(ref);
    const repositoryName = root === null ? null : projectAliasOrName({ name: basename(root), path: root }, aliases);
    if (name === null) return repositoryName;
    const isInner = root !== null && !isRoot && name === lastPathSegment(path ?? '');
    return findProjectAlias({ name, path }, aliases) ?? (isInner ? repositoryName : name);
  }

  /** A session's project name. The current repository's aliases apply to its sessions and those given by path. */
  nameOf(ref: SessionProjectRef): string | null {
    const here = this.current();
    const useLocalAliases = this.hasNamedPaths || !here?.isRepository || here.owns(ref);
    const [own, localAliases] = [this.engines.forSession(ref), this.engines.here].map(
      ({ settings }) => settings.project_aliases,
    );
    return this.nameWithAliases({ ...own, ...(useLocalAliases && localAliases) }, ref);
  }

  projectContaining(folder: string): LocalProject | null {
    const real = realPathOf(folder);
    const checkout = repositoryRoot(real, this.env);
    if (checkout !== null) return this.projectForCheckout(checkout);
    const file = findProjectSettingsFile(real);
    if (file === null || isHome(dirname(file), this.env)) return null;
    const top = dirname(file);
    const owns = ({ project_path, source }: SessionProjectRef): boolean =>
      [project_path, source].some((path) => path && isInside(path, top));
    return { name: basename(top), folder: top, isRepository: false, owns };
  }

  private projectForCheckout(checkout: string): LocalProject {
    const root = realPathOf(mainCheckout(checkout));
    const { name: ownName = '', path = root } = inferProject(root, null) ?? {};
    const self = { project: ownName, project_path: path };
    const name =
      this.nameWithAliases(this.engines.forSession({ project_path: checkout }).settings.project_aliases, self) ??
      ownName;
    const origin = readOriginRemote(root);
    const names = [name, ownName, lastPathSegment(origin ?? '')].map((each) => each.toLowerCase());
    const aliases = this.engines.base().settings.project_aliases;

    const worktrees = listWorktreeFolders(root);

    const test = (ref: SessionProjectRef): boolean => {
      const { project, project_path } = ref;
      const other = this.folders.forSession(ref);
      if (other.root === root || (origin !== null && other.origin === origin)) return true;
      const folder = other.root ?? project_path;
      const isOnThisMachine = isLocalPath(folder) && existsSync(folder);
      if (!isOnThisMachine && worktrees.some((each) => isInside(project_path ?? '', each))) return true;
      const logged = this.nameWithAliases({}, ref);
      const given =
        project &&
        (findProjectAlias({ name: project, path: project_path }, aliases) ??
          findProjectAlias({ name: logged ?? '', path: other.root }, aliases));
      // Match by name only if the user set an alias, or the session's folder does not exist on this machine.
      const mayBeThis = !isOnThisMachine && (origin === null || other.origin === null);
      const isNamed = Boolean(given) || mayBeThis || findProjectAlias({ name: ownName, path }, aliases) === logged;
      return isNamed && logged !== null && names.includes((given || logged).toLowerCase());
    };
    const answers = new Map<string, boolean>();
    const owns = (ref: SessionProjectRef): boolean => {
      const key = `${ref.project}\0${ref.project_path}\0${dirname(ref.source ?? '')}`;
      if (!answers.has(key)) answers.set(key, test(ref));
      return answers.get(key) === true;
    };
    return { name, folder: checkout, isRepository: true, owns };
  }
}
