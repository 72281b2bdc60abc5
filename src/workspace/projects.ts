import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type ProjectEvidence, ProjectNames, type QualifiedName } from '../analysis/project-names.ts';
import { type Filters, type ProjectMatcher, withProjectMatcher } from '../analysis/window.ts';
import { getOrCompute, once } from '../base/once.ts';
import { lastPathSegment } from '../base/path.ts';
import { withFields } from '../base/with-fields.ts';
import { findProjectSettingsFile } from '../config/locations.ts';
import { isLocalPath, type ProjectFolders, type SessionLocation } from '../config/project-folders.ts';
import {
  gitFolder,
  isHome,
  isInside,
  listWorktreeFolders,
  mainCheckout,
  readRemotes,
  realPathOf,
  repositoryName,
  repositoryRoot,
} from '../config/repository.ts';
import type { PatternDecision, TaskRef } from '../lessons/records.ts';
import { findProjectAlias, inferProject } from '../session/project.ts';
import { isSameRemote, namesOfRemote, splitRemote } from '../session/remote.ts';
import type { ProjectEngines } from './engines.ts';
import { createProjectMatcher, type PathBase } from './project-filter.ts';
import { ProjectLocations, type SessionProjectRef } from './project-locations.ts';

/** A repository or a folder with a settings file. `owns` tests whether a session belongs to it. */
export interface LocalProject {
  readonly name: string;
  folder: string;
  isRepository: boolean;
  owns(ref: SessionProjectRef): boolean;
}

export interface ProjectResolverOptions extends PathBase {
  hasNamedPaths: boolean;
  /** The `--project` that the user gave, as opposed to one from a server's request. */
  typedFilter: string | undefined;
  /** The origins of the stored sessions. */
  stored(): (SessionProjectRef & { id: number })[];
  storedOriginIds(sessionKeys: string[]): Map<string, number>;
}

/** Everything that has to be worked out again when another project becomes known. */
interface DerivedState {
  locations(): ProjectLocations;
  names(): ProjectNames;
  nameByRef: Map<string, string | null>;
  ownership: Map<string, boolean>;
  matchers: Map<string, ProjectMatcher>;
  renamed: Map<string, string[]>;
}

type Aliases = Record<string, string>;

function refKey({ project, project_path, project_remote, source }: SessionProjectRef): string {
  return `${project}\0${project_path}\0${project_remote}\0${source ? dirname(source) : ''}`;
}

/** A failure entry, or metrics that were printed, can hold a name that was qualified among other projects. */
function withShortName(ref: SessionProjectRef): SessionProjectRef {
  const { project, project_remote } = ref;
  const isQualified = project?.includes('/') && project_remote && namesOfRemote(project_remote).includes(project);
  return isQualified ? withFields(ref, { project: lastPathSegment(project ?? '') }) : ref;
}

/**
 * Decides which project a session belongs to. Stored metrics keep what the log said, and aliases, the disk and name
 * clashes are applied on reading. Names depend on all stored sessions, or on all under the given paths, so they are the
 * same for every window and filter.
 */
export class ProjectResolver {
  /** Null if the working folder is not in a project. */
  readonly current: () => LocalProject | null = once(() => this.projectContaining(this.options.cwd));
  private readonly folders: ProjectFolders;
  private readonly engines: ProjectEngines;
  private readonly options: ProjectResolverOptions;
  private readonly storedRefs: Map<number | undefined, SessionProjectRef> = new Map();
  private readonly refs: Map<string, SessionProjectRef> = new Map();
  private readonly localProjects: Map<string, LocalProject | null> = new Map();
  private readonly allRefs: () => Map<string, SessionProjectRef> = once(() => {
    if (!this.options.hasNamedPaths && this.storedRefs.size === 0) this.readStored();
    return this.refs;
  });
  private readonly qualifiedNames: Map<string, QualifiedName> = new Map();
  private readonly refsBySession: Map<string, SessionProjectRef> = new Map();
  private derived: DerivedState = this.derive();

  constructor(folders: ProjectFolders, engines: ProjectEngines, options: ProjectResolverOptions) {
    this.folders = folders;
    this.engines = engines;
    this.options = options;
  }

  private derive(): DerivedState {
    const all = (): SessionProjectRef[] => [...this.allRefs().values()];
    return {
      locations: once(() => this.folders.withoutWarnings(() => new ProjectLocations(this.folders, all()))),
      names: once(() =>
        this.folders.withoutWarnings(
          () => new ProjectNames(all().flatMap((ref) => this.evidenceFor(withShortName(ref)) ?? [])),
        ),
      ),
      nameByRef: new Map(),
      ownership: new Map(),
      matchers: new Map(),
      renamed: new Map(),
    };
  }

  private readStored(): void {
    for (const { id, project, project_path, project_remote } of this.options.stored()) {
      const key = refKey({ project, project_path, project_remote });
      this.storedRefs.set(
        id,
        getOrCompute(this.refs, key, () => ({ project, project_path, project_remote })),
      );
    }
  }

  private updateRefs(add: () => void): void {
    const before = this.refs.size;
    add();
    if (this.refs.size > before) this.derived = this.derive();
  }

  /** Makes the sessions that this run has stored count when projects are named. */
  addStored(): void {
    this.updateRefs(() => this.readStored());
  }

  /** Makes these sessions count when projects are named. Call it before any of them is named. */
  addSessions(sessions: (SessionProjectRef & { session_key: string })[]): void {
    this.updateRefs(() => {
      for (const session of sessions) {
        const { project, project_path, project_remote } = session;
        // The transcript's folder names only a session that has no project of its own.
        const ref = { project, project_path, project_remote, source: project === null ? session.source : null };
        this.refsBySession.set(
          session.session_key,
          getOrCompute(this.refs, refKey(ref), () => ref),
        );
      }
    });
  }

  /** The main checkout of the repository that a session ran in, if that is still on this machine. */
  repositoryRootOf(location: SessionLocation): string | null {
    const { root } = this.folders.withoutWarnings(() => this.derived.locations().repositoryOf(location));
    return root !== null && existsSync(join(gitFolder(root), 'HEAD')) ? root : null;
  }

  /** Some agents keep each transcript in its own folder, which matters only if that is in a repository. */
  private lookupKey({ project, project_path, project_remote, source }: SessionProjectRef): string {
    const usesSource = this.folders.forSession({ project_path, source }) !== this.folders.forSession({ project_path });
    return refKey({ project, project_path, project_remote, source: usesSource ? source : null });
  }

  /** The name after aliases. A session started in a subfolder or worktree uses its repository's. */
  private evidenceWithAliases(aliases: Aliases, ref: SessionProjectRef): ProjectEvidence | null {
    const { project: name, project_path: folder } = ref;
    const locations = this.derived.locations();
    const { root, isRoot } = locations.repositoryOf(ref);
    const remote = locations.remoteOf(ref);
    const isInner = name === null || (!isRoot && name === lastPathSegment(folder ?? ''));
    const repository = root !== null && isInner ? { name: repositoryName(root), path: root, remote } : null;
    const alias =
      (name === null ? undefined : findProjectAlias({ name, path: folder, remote }, aliases)) ??
      (repository && findProjectAlias(repository, aliases));
    const chosen = alias ?? repository?.name ?? name;
    return chosen === null ? null : { name: chosen, isAlias: Boolean(alias), folder, remote };
  }

  /** The current repository's aliases apply to its sessions and those given by path. */
  private evidenceFor(ref: SessionProjectRef): ProjectEvidence | null {
    const here = this.current();
    const [own, local] = [this.engines.forSession(ref), this.engines.here].map(
      ({ settings }) => settings.project_aliases,
    );
    const usesLocal = own !== local && (this.options.hasNamedPaths || !here?.isRepository || here.owns(ref));
    return this.evidenceWithAliases({ ...own, ...(usesLocal && local) }, ref);
  }

  /** The project's name in reports. The session may already have been given that name. */
  nameOf(ref: SessionProjectRef): string | null {
    return getOrCompute(this.derived.nameByRef, this.lookupKey(ref), () => {
      const evidence = this.evidenceFor(withShortName(this.withoutQualifiedName(ref)));
      if (evidence === null) return null;
      const name = this.derived.names().nameOf(evidence);
      const parts = this.derived.names().partsOf(name);
      if (parts) this.qualifiedNames.set(name, parts);
      return name;
    });
  }

  /** Sets the name that reports use. A name such as `town/api` comes with the remote that it stands for. */
  withName<Ref extends SessionProjectRef>(ref: Ref, logged: SessionProjectRef = ref): Ref {
    const project = this.nameOf(logged) ?? ref.project;
    const project_remote = logged.project_remote ?? this.qualifiedNames.get(project ?? '')?.remote;
    if (project === ref.project && project_remote === ref.project_remote) return ref;
    return withFields(ref, { project, ...(project_remote && { project_remote }) });
  }

  /** Turns `town/api` back into `api` and its remote, for readers that have other projects and so other clashes. */
  withoutQualifiedName<Ref extends SessionProjectRef>(ref: Ref): Ref {
    const parts = this.qualifiedNames.get(ref.project ?? '');
    return parts
      ? withFields(ref, { project: parts.shortName, project_remote: ref.project_remote ?? parts.remote })
      : ref;
  }

  /** Gives ratings, failure entries or the like the current name of their session's project, or else of their folder's. */
  withCurrentNames<Stored extends TaskRef & { file?: string | null }>(records: Stored[]): Stored[] {
    const keys = records.flatMap(({ session_key }) => session_key ?? []);
    const hasStored = keys.length > 0 && this.allRefs().size > 0 && this.storedRefs.size > 0;
    const origins = hasStored ? this.options.storedOriginIds(keys) : undefined;
    return records.map((record) => {
      const key = record.session_key ?? '';
      const session = this.refsBySession.get(key) ?? this.storedRefs.get(origins?.get(key));
      return this.withName(record, session?.project ? session : record);
    });
  }

  /** A fix names the projects that it applies to, and they may have been renamed or told apart since. */
  withCurrentFixProjects(decision: PatternDecision): PatternDecision {
    if (decision.verb !== 'fix' || decision.projects === null) return decision;
    const { file } = decision;
    const remote = file === null ? null : this.derived.locations().remoteOfFolder(dirname(file));
    const projects = decision.projects.flatMap((stored) => {
      const names = getOrCompute(this.derived.renamed, stored, () => this.currentNamesFor(stored));
      // A rule was written to one repository's file, even if another had the same name.
      const own = names.filter((name) => isSameRemote(this.derived.names().partsOf(name)?.remote ?? null, remote));
      return own.length > 0 ? own : names;
    });
    return { ...decision, projects: [...new Set(projects)].sort() };
  }

  private currentNamesFor(stored: string): string[] {
    const names = this.derived.names();
    const same = this.namesCalled(stored).filter(
      (name) => name === stored || names.partsOf(name)?.shortName === stored || stored.includes('/'),
    );
    if (same.length > 0) return same;
    const renamed = [...this.allRefs().values()].flatMap((ref) => (ref.project === stored && this.nameOf(ref)) || []);
    return renamed.length > 0 ? renamed : [stored];
  }

  /** Whether a user who types `wanted` means the project with this name. */
  isCalled(name: string, wanted: string): boolean {
    return this.derived.names().isCalled(name, wanted);
  }

  namesCalled(wanted: string): string[] {
    return this.derived
      .names()
      .list()
      .filter((name) => this.isCalled(name, wanted));
  }

  loggedFolders(): (string | null)[] {
    return [...this.allRefs().values()].map(({ project_path }) => project_path);
  }

  /** The alias that a session in this folder would get. */
  aliasOf(folder: string): string | null {
    const evidence = this.evidenceFor({ project: basename(folder), project_path: folder });
    return evidence?.isAlias ? evidence.name : null;
  }

  /**
   * Makes the `project` filter find a project by any of its names and folders. A copy of the result has to be resolved
   * again. Only a path that the user typed is looked up on disk.
   */
  resolveFilters<Given extends Filters>(
    filters: Given,
    isTyped: boolean = filters.project === this.options.typedFilter,
  ): Given {
    const { project: wanted } = filters;
    if (!wanted) return filters;
    const create = (): ProjectMatcher => createProjectMatcher(wanted, isTyped ? this.options : null, this);
    const key = `${isTyped} ${wanted}`;
    return withProjectMatcher(filters, (session) => getOrCompute(this.derived.matchers, key, create)(session));
  }

  projectContaining(folder: string): LocalProject | null {
    return getOrCompute(this.localProjects, folder, () => {
      const { env } = this.options;
      const real = realPathOf(folder);
      const checkout = repositoryRoot(real, env);
      if (checkout !== null) return this.projectForCheckout(checkout);
      const file = findProjectSettingsFile(real);
      if (file === null || isHome(dirname(file), env)) return null;
      const top = dirname(file);
      const owns = ({ project_path, source }: SessionProjectRef): boolean =>
        [project_path, source].some((path) => path && isInside(path, top));
      return { name: basename(top), folder: top, isRepository: false, owns };
    });
  }

  private projectForCheckout(checkout: string): LocalProject {
    const root = realPathOf(mainCheckout(checkout));
    const { name: folderName = '', path = root } = inferProject(root, null) ?? {};
    const ownName = path === root ? repositoryName(root) : folderName;
    const remotes = readRemotes(root);
    const origin = remotes.get('origin') ?? null;
    const self = (): ProjectEvidence => {
      const { project_aliases } = this.engines.forSession({ project_path: checkout }).settings;
      return this.evidenceWithAliases(project_aliases, { project: ownName, project_path: path }) as ProjectEvidence;
    };
    const aliases = this.engines.base().settings.project_aliases;
    const worktrees = listWorktreeFolders(root);

    const test = (ref: SessionProjectRef): boolean => {
      const { project, project_path } = ref;
      const other = this.folders.forSession(ref);
      if (other.root === root || isSameRemote(origin, other.origin)) return true;
      const remote = this.derived.locations().remoteOf(ref) ?? other.origin;
      if (isSameRemote(origin, remote)) return true;
      const folder = other.root ?? project_path;
      const isOnThisMachine = isLocalPath(folder) && existsSync(folder);
      if (!isOnThisMachine && worktrees.some((each) => isInside(project_path ?? '', each))) return true;
      const logged = this.evidenceWithAliases({}, ref)?.name ?? null;
      const given =
        project &&
        (findProjectAlias({ name: project, path: project_path, remote }, aliases) ??
          findProjectAlias({ name: logged ?? '', path: other.root, remote }, aliases));
      // Match by name only if the user set an alias, or the session's folder does not exist on this machine.
      const fitsRemotes =
        origin === null || remote === null || [...remotes.values()].some((each) => isSameRemote(each, remote));
      const isNamed =
        Boolean(given) ||
        (!isOnThisMachine && fitsRemotes) ||
        findProjectAlias({ name: ownName, path, remote: origin }, aliases) === logged;
      const names = [self().name, ownName, lastPathSegment(splitRemote(origin ?? '').path)];
      return isNamed && logged !== null && names.some((name) => name.toLowerCase() === (given || logged).toLowerCase());
    };
    const findName = (): string => {
      const names = this.derived.names();
      const name = names.nameOf(self());
      if (name === self().name || names.list().includes(name)) return name;
      // The remote has changed since the sessions in this folder logged it.
      const earlier = [...this.allRefs().values()].find((ref) => ref.project_path === path);
      return (earlier && this.nameOf(earlier)) ?? name;
    };
    return {
      get name() {
        return findName();
      },
      folder: checkout,
      isRepository: true,
      owns: (ref) =>
        getOrCompute(this.derived.ownership, `${checkout}\0${this.lookupKey(ref)}`, () =>
          test(withShortName(this.withoutQualifiedName(ref))),
        ),
    };
  }
}
