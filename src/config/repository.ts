import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin, normaliseFolder } from '../session/project.ts';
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

export function isHome(folder: string, env: EnvironmentVariables): boolean {
  const home = resolve(pathInHome(env));
  return folder === home || folder === realPathOf(home);
}

/**
 * The repository that contains a folder. The search stops at the home folder, which is not a project even if it is in
 * git.
 */
export function repositoryRoot(folder: string, env: EnvironmentVariables): string | null {
  if (isHome(folder, env)) return null;
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? null : repositoryRoot(dirname(folder), env);
}

function readGitFile(root: string, ...names: string[]): string {
  try {
    return readTextFile(join(root, '.git', ...names), MIB);
  } catch {
    return '';
  }
}

/** For a linked worktree, the checkout that it was created from. Otherwise `root` itself. */
export function mainCheckout(root: string): string {
  const [, main] =
    /^gitdir: (.+?)(?:[\\/]\.(?:git|bare))?[\\/]worktrees[\\/][^\\/]+$/.exec(readGitFile(root).trim()) ?? [];
  return main ? resolve(root, main) : root;
}

/** The host and path of the `origin` remote, which are the same for all clones of a repository. */
export function readOriginRemote(root: string): string | null {
  const [, url] = /^\[remote "origin"\][^[]*?^\s*url\s*=\s*(\S+)/m.exec(readGitFile(root, 'config')) ?? [];
  return (
    url
      ?.replace(/^\w+:\/\/|^.*@|\.git\/?$/g, '')
      .replace(/^.*@/, '')
      .replace(':', '/')
      .toLowerCase() ?? null
  );
}

/** The folders of a repository's linked worktrees, including deleted ones that have not been pruned yet. */
export function listWorktreeFolders(root: string): string[] {
  return listFolderPaths(join(root, '.git', 'worktrees')).flatMap((path) => {
    const file = readGitFile(root, 'worktrees', basename(path), 'gitdir').trim();
    return file === '' ? [] : dirname(resolve(path, file));
  });
}
