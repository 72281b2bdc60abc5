import { existsSync } from 'node:fs';
import { addToGroup } from '../base/group.ts';
import { once } from '../base/once.ts';
import { lastPathSegment } from '../base/path.ts';
import { type FolderInfo, isLocalPath, type ProjectFolders, type SessionLocation } from '../config/project-folders.ts';
import { isInside, listWorktreeFolders } from '../config/repository.ts';
import { folderKey, folderKeyOnWindows, isWindowsFolder } from '../session/folder-spelling.ts';
import { isSameRemote, type Remote, splitRemote } from '../session/remote.ts';

export interface SessionProjectRef extends SessionLocation {
  project: string | null;
  project_remote?: Remote;
}

/** Finds a session's repository and remote from its log, from the disk, and from the logs of the other sessions. */
export class ProjectLocations {
  private readonly folders: ProjectFolders;
  private readonly loggedRemotes: Map<string, Remote[]> = new Map();
  private readonly windowsFolders: Set<string>;
  /** Git lists a deleted worktree until it is pruned. */
  private readonly worktrees: () => { folder: string; repository: FolderInfo }[];

  constructor(folders: ProjectFolders, all: SessionProjectRef[]) {
    this.folders = folders;
    const paths = all.flatMap(({ project_path }) => project_path ?? []);
    this.windowsFolders = new Set(paths.filter(isWindowsFolder).map(folderKey));
    const repositories = new Map(
      paths.map((project_path) => folders.forSession({ project_path })).map((info) => [info.root, info]),
    );
    this.worktrees = once(() =>
      [...repositories].flatMap(([root, info]) =>
        (root === null ? [] : listWorktreeFolders(root)).map((folder) => ({
          folder,
          repository: { ...info, isRoot: false },
        })),
      ),
    );
    for (const { project_path, project_remote } of all)
      if (project_path !== null && project_remote)
        addToGroup(this.loggedRemotes, this.keyOf(project_path), project_remote);
  }

  repositoryOf(location: SessionLocation): FolderInfo {
    const { project_path: path } = location;
    const info = this.folders.forSession(location);
    if (!isLocalPath(path) || this.folders.forSession({ project_path: path }).root !== null) return info;
    const worktree = this.worktrees().find(({ folder }) => isInside(path, folder));
    return worktree && !existsSync(worktree.folder) ? worktree.repository : info;
  }

  /** The logged remote, or else the folder's. */
  remoteOf({ project, project_path, project_remote: logged, source }: SessionProjectRef): Remote | null {
    if (logged && splitRemote(logged).host !== null) return logged;
    if (project_path === null)
      return logged ?? (project === null ? this.repositoryOf({ project_path, source }).origin : null);
    const remote = this.remoteOfFolder(project_path);
    if (logged) return isSameRemote(logged, remote) ? remote : logged;
    // A chat log can name any project, whatever folder it ran in.
    const { root } = this.repositoryOf({ project_path });
    const names = [project_path, root, remote && splitRemote(remote).path].map((each) =>
      lastPathSegment(each ?? '').toLowerCase(),
    );
    return project === null || names.includes(project.toLowerCase()) ? remote : null;
  }

  /** The `origin` on disk, or else the remote that all the logs of that folder agree on. */
  remoteOfFolder(project_path: string): Remote | null {
    const { origin } = this.repositoryOf({ project_path });
    if (origin !== null) return origin;
    const logged = (this.loggedRemotes.get(this.keyOf(project_path)) ?? []).toSorted();
    const fullest = logged.find((each) => splitRemote(each).host !== null) ?? logged[0] ?? null;
    return logged.every((each) => isSameRemote(each, fullest)) ? fullest : null;
  }

  private keyOf(project_path: string): string {
    const onWindows = folderKeyOnWindows(project_path);
    if (this.windowsFolders.has(onWindows)) return onWindows;
    return folderKey(this.repositoryOf({ project_path }).root ?? project_path);
  }
}
