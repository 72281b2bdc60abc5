import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { once } from '../base/once.ts';
import { lastPathSegment } from '../base/path.ts';
import { projectSettingsFile } from '../config/locations.ts';
import { isLocalPath, type ProjectFolders, type SessionLocation } from '../config/project-folders.ts';
import {
  isHome,
  isInside,
  mainCheckout,
  realPathOf,
  remoteOriginOf,
  repositoryRoot,
  worktreesOf,
} from '../config/repository.ts';
import { aliasedName, aliasOf, projectOf } from '../session/project.ts';
import type { Environment } from '../sources/format.ts';
import type { Engines } from './engines.ts';

export interface ProjectRef extends SessionLocation {
  project: string | null;
}

/** A repository or a folder with a settings file. `owns` tests whether a session belongs to it. */
export interface LocalProject {
  name: string;
  folder: string;
  isRepository: boolean;
  owns(ref: ProjectRef): boolean;
}

/** Resolves a session's project. The stored metrics keep the logged name, and aliases are applied on read. */
export class Projects {
  /** Null if the working folder is not in a project. */
  readonly current: () => LocalProject | null = once(() => this.at(this.cwd));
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

  /** A session started in a subfolder or a worktree uses its repository's name. */
  private nameWithAliases(aliases: Record<string, string>, ref: ProjectRef): string | null {
    const { project: name, project_path: path } = ref;
    const { root, isRoot } = this.folders.forSession(ref);
    const repositoryName = root === null ? null : aliasedName({ name: basename(root), path: root }, aliases);
    if (name === null) return repositoryName;
    const isInner = root !== null && !isRoot && name === lastPathSegment(path ?? '');
    return aliasOf({ name, path }, aliases) ?? (isInner ? repositoryName : name);
  }

  /** The current repository's aliases apply to its own sessions, and to sessions given by path. */
  nameOf(ref: ProjectRef): string | null {
    const here = this.current();
    const useLocalAliases = this.hasNamedPaths || !here?.isRepository || here.owns(ref);
    const [own, localAliases] = [this.engines.of(ref), this.engines.here].map(
      ({ settings }) => settings.project_aliases,
    );
    return this.nameWithAliases({ ...own, ...(useLocalAliases && localAliases) }, ref);
  }

  at(folder: string): LocalProject | null {
    const real = realPathOf(folder);
    const checkout = repositoryRoot(real, this.env);
    if (checkout !== null) return this.repository(checkout);
    const file = projectSettingsFile(real);
    if (file === null || isHome(dirname(file), this.env)) return null;
    const top = dirname(file);
    const owns = ({ project_path, source }: ProjectRef): boolean =>
      [project_path, source].some((path) => path && isInside(path, top));
    return { name: basename(top), folder: top, isRepository: false, owns };
  }

  private repository(checkout: string): LocalProject {
    const root = realPathOf(mainCheckout(checkout));
    const { name: ownName = '', path = root } = projectOf(root, null) ?? {};
    const self = { project: ownName, project_path: path };
    const name =
      this.nameWithAliases(this.engines.of({ project_path: checkout }).settings.project_aliases, self) ?? ownName;
    const origin = remoteOriginOf(root);
    const names = [name, ownName, lastPathSegment(origin ?? '')].map((each) => each.toLowerCase());
    const aliases = this.engines.base().settings.project_aliases;

    const worktrees = worktreesOf(root);

    const test = (ref: ProjectRef): boolean => {
      const { project, project_path } = ref;
      const other = this.folders.forSession(ref);
      if (other.root === root || (origin !== null && other.origin === origin)) return true;
      const folder = other.root ?? project_path;
      const isOnThisMachine = isLocalPath(folder) && existsSync(folder);
      if (!isOnThisMachine && worktrees.some((each) => isInside(project_path ?? '', each))) return true;
      const logged = this.nameWithAliases({}, ref);
      const given =
        project &&
        (aliasOf({ name: project, path: project_path }, aliases) ??
          aliasOf({ name: logged ?? '', path: other.root }, aliases));
      // Match by name only if the user set an alias, or the session's folder does not exist on this machine.
      const mayBeThis = !isOnThisMachine && (origin === null || other.origin === null);
      const isNamed = Boolean(given) || mayBeThis || aliasOf({ name: ownName, path }, aliases) === logged;
      return isNamed && logged !== null && names.includes((given || logged).toLowerCase());
    };
    const answers = new Map<string, boolean>();
    const owns = (ref: ProjectRef): boolean => {
      const key = `${ref.project}\0${ref.project_path}\0${dirname(ref.source ?? '')}`;
      if (!answers.has(key)) answers.set(key, test(ref));
      return answers.get(key) === true;
    };
    return { name, folder: checkout, isRepository: true, owns };
  }
}
