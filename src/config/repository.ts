import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin, normaliseFolder } from '../session/project.ts';
import { parseRemote, type Remote } from '../session/remote.ts';
import { listFolderPaths, pathInHome } from '../sources/folders.ts';
import type { EnvironmentVariables } from '../sources/format.ts';
import { MIB, readTextFile } from '../sources/text-file.ts';

/** A symlink's target, which may not exist yet. Null if the path is not a symlink. */
export function linkTarget(path: string): string | null {
  const isLink = existsSync(`${dirname(path)}/`) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolve(realpathSync.native(dirname(path)), readlinkSync(path)) : null;
}

const MAX_SYMLINK_HOPS = 40;

/** Resolves all symlinks. Unlike `realpath`, this also works for a file that does not exist yet. */
export function realPathOf(path: string, linksFollowed: number = 0): string {
  if (existsSync(path) || dirname(path) === path || linksFollowed > MAX_SYMLINK_HOPS) return realpathSync.native(path);
  const target = linkTarget(path);
  return target === null
    ? join(realPathOf(dirname(path), linksFollowed), basename(path))
    : realPathOf(target, linksFollowed + 1);
}

export function isInside(path: string, folder: string): boolean {
  return isWithin(normaliseFolder(path), folder) || dirname(folder) === folder;
}

/** The home folder as it is given, and with its links resolved. */
function homeSpellings(env: EnvironmentVariables): string[] {
  const home = resolve(pathInHome(env));
  return [home, realPathOf(home)];
}

export function isHome(folder: string, env: EnvironmentVariables): boolean {
  return homeSpellings(env).includes(folder);
}

/**
 * The repository that contains a folder. The search stops at the home folder, which is not a project even if it is in
 * git.
 */
export function repositoryRoot(folder: string, env: EnvironmentVariables): string | null {
  const homes = homeSpellings(env);
  for (let current = folder; !homes.includes(current); current = dirname(current)) {
    if (existsSync(join(current, '.git'))) return current;
    if (dirname(current) === current) break;
  }
  return null;
}

function readGitFile(...names: string[]): string {
  try {
    return readTextFile(join(...names), MIB);
  } catch {
    return '';
  }
}

/** The folder with a repository's settings. `.git` can be a file that points to it, and a bare repository has none. */
export function gitFolder(root: string): string {
  const [, target] = /^gitdir: (.+)/.exec(readGitFile(root, '.git')) ?? [];
  // Even reading a network path contacts its host.
  if (target && !/^[\\/]{2}/.test(target)) return resolve(root, target.trim());
  return [join(root, '.git'), join(root, '.bare')].find(existsSync) ?? root;
}

/** A bare repository's folder is usually called `name.git`. */
export function repositoryName(root: string): string {
  return basename(root).replace(/(?<=.)\.git$/, '');
}

/** For a linked worktree, the checkout that it was created from. Otherwise `root` itself. */
export function mainCheckout(root: string): string {
  const [, main] =
    /^gitdir: (.+?)(?:[\\/]\.(?:git|bare))?[\\/]worktrees[\\/][^\\/]+$/.exec(readGitFile(root, '.git').trim()) ?? [];
  return main ? resolve(root, main) : root;
}

/** A repository's remotes by name, such as `origin`. */
export function readRemotes(root: string): Map<string, Remote> {
  const remotes = new Map<string, Remote>();
  let name: string | undefined;
  for (const line of readGitFile(gitFolder(root), 'config')
    .split('\n')
    .map((each) => each.trim())) {
    if (line.startsWith('[')) name = /^\[remote "([^"]+)"\]/.exec(line)?.[1];
    const remote = parseRemote(/^url\s*=\s*"?([^\s"]+)/i.exec(line)?.[1] ?? '');
    if (name && remote && !remotes.has(name)) remotes.set(name, remote);
  }
  return remotes;
}

/** The folders of a repository's linked worktrees, including deleted ones that have not been pruned yet. */
export function listWorktreeFolders(root: string): string[] {
  return listFolderPaths(join(gitFolder(root), 'worktrees')).flatMap((path) => {
    const file = readGitFile(path, 'gitdir').trim();
    return file === '' ? [] : dirname(resolve(path, file));
  });
}
