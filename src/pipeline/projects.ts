import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { once } from '../base/once.ts';
import { lastPart } from '../base/path.ts';
import { projectSettingsFile } from '../config/locations.ts';
import { isLocalPath, type ProjectFolders, type SessionPlace } from '../config/project-folders.ts';
import {
  isHome,
  isInside,
  mainCheckout,
  originOf,
  realPathOf,
  repositoryRoot,
  worktreesOf,
} from '../config/repository.ts';
import { aliasedName, aliasOf, projectOf } from '../session/project.ts';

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
    const { root, isRoot } = this.folders.of(place);
    const ofRepository = root === null ? null : aliasedName({ name: basename(root), path: root }, aliases);
    if (name === null) return ofRepository;
    const isInner = root !== null && !isRoot && name === lastPart(path ?? '');
    return aliasOf({ name, path }, aliases) ?? (isInner ? ofRepository : name);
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
    const { name: ownName = '', path = root } = projectOf(root, null) ?? {};
    const self = { project: ownName, project_path: path };
    const name = this.nameUnder(this.engines.of({ project_path: checkout }).settings.project_aliases, self) ?? ownName;
    const origin = originOf(root);
    const names = [name, ownName, lastPart(origin ?? '')].map((each) => each.toLowerCase());
    const aliases = this.engines.base().settings.project_aliases;

    const worktrees = worktreesOf(root);

    const test = (place: ProjectPlace): boolean => {
      const { project, project_path } = place;
      const other = this.folders.of(place);
      if (other.root === root || (origin !== null && other.origin === origin)) return true;
      const folder = other.root ?? project_path;
      const isOnThisMachine = isLocalPath(folder) && existsSync(folder);
      if (!isOnThisMachine && worktrees.some((each) => isInside(project_path ?? '', each))) return true;
      const logged = this.nameUnder({}, place);
      const given =
        project &&
        (aliasOf({ name: project, path: project_path }, aliases) ??
          aliasOf({ name: logged ?? '', path: other.root }, aliases));
      // A name decides only where the user gave it, or the session ran in a folder that this machine lacks.
      const mayBeThis = !isOnThisMachine && (origin === null || other.origin === null);
      const isNamed = Boolean(given) || mayBeThis || aliasOf({ name: ownName, path }, aliases) === logged;
      return isNamed && logged !== null && names.includes((given || logged).toLowerCase());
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
