import { isInFolder, isWindowsFolder } from './folder-spelling.ts';
import { isNameOfRemote, parseRemote, type Remote, repositoryNameIn } from './remote.ts';

export interface Project {
  name: string;
  /** The repository's folder on the machine that wrote the log. */
  path: string | null;
  remote: Remote | null;
}

/** Folders outside a repository that are named after it and contain its worktrees. */
const WORKTREE_PARENT_REGEXES = [
  /^(.*\/conductor\/workspaces\/[^/]+)\//,
  /^(.*\/\.cursor\/worktrees\/[^/]+)\//,
  /^(.*\/\.claude-worktrees\/[^/]+)\//,
];

/** Where tools put a repository's worktrees. The first capture group is the repository. */
const WORKTREE_PATH_REGEXES = [
  ...WORKTREE_PARENT_REGEXES,
  /^(.*\/\.codex\/worktrees\/[^/]+\/[^/]+)/,
  /^(.*?)\/(?:\.claude\/worktrees|\.worktrees?|\.conductor|\.trees)\//,
  /^(.*?[^/])[-.]worktrees\//,
];

export function normaliseFolder(folder: string): string {
  return folder.replaceAll('\\', '/').replace(/(?<=.)\/$/, '');
}

/** Derives a project from a logged folder and repository. It never reads the disk, so every machine agrees. */
export function inferProject(workingFolder: string | null, repository: string | null): Project | null {
  const folder = workingFolder === null ? null : normaliseFolder(workingFolder);
  const flags = folder !== null && isWindowsFolder(folder) ? 'i' : '';
  const path =
    WORKTREE_PATH_REGEXES.map((layout) => folder?.match(new RegExp(layout, flags))?.[1]).find(Boolean) ?? folder;
  const name = (repository && repositoryNameIn(repository)) || path?.split(/[/:]/).findLast(Boolean);
  return name ? { name, path, remote: repository === null ? null : parseRemote(repository) } : null;
}

export function isWorktreeParent(folder: string): boolean {
  return WORKTREE_PARENT_REGEXES.some((layout) => layout.exec(`${folder}/`)?.[1] === folder);
}

export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${normaliseFolder(folder)}/`);
}

/**
 * An alias's key is a project name, a remote such as `town/api`, or the project's folder or one of its parents. The
 * longest matching key wins.
 */
export function findProjectAlias({ name, path, remote }: Project, aliases: Record<string, string>): string | undefined {
  const isName = (key: string): boolean =>
    key === name || (path !== null && isWindowsFolder(path) && key.toLowerCase() === name.toLowerCase());
  const matching = Object.entries(aliases)
    .filter(
      ([key]) => isName(key) || (path !== null && isInFolder(path, key)) || (remote && isNameOfRemote(key, remote)),
    )
    .sort(([a], [b]) => b.length - a.length);
  return matching[0]?.[1];
}
