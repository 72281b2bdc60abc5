import { UserError } from '../base/errors.ts';
import type { GitRunner } from './run-git.ts';

export interface Ref {
  name: string;
  hash: string;
  /** The ref that a symbolic ref points to. */
  target: string;
  isHead: boolean;
}

const USUAL_NAMES = ['main', 'master', 'trunk', 'develop'];
const REMOTE_BRANCH_REGEX = /^refs\/remotes\/([^/]+)\/(.+)$/;
/** In a fork, `upstream` is where work ships. */
const MAIN_REMOTES = ['upstream', 'origin'];

function branchNameOf(ref: string): string | undefined {
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref)?.[1];
}

/** The branch that got the repository's first commit, as long as the reflog goes back so far. */
function findFirstBranch(git: GitRunner): string | undefined {
  const entries = git([
    'log',
    '--walk-reflogs',
    '--grep-reflog=^commit (initial)',
    '--date=unix',
    '--format=%gd',
    '--branches',
  ]);
  return [...entries.matchAll(/^(?:refs\/heads\/)?(.+)@\{(\d+)\}$/gm)].sort(
    (a, b) => Number(a[2]) - Number(b[2]),
  )[0]?.[1];
}

function findDefaultName(git: GitRunner, refs: Ref[]): string | undefined {
  const heads = refs.filter(({ name, target }) => name.endsWith('/HEAD') && target !== '');
  const remoteHead =
    MAIN_REMOTES.map((remote) => heads.find(({ name }) => name === `refs/remotes/${remote}/HEAD`)).find(Boolean) ??
    heads[0];
  if (remoteHead) return branchNameOf(remoteHead.target);
  const head = refs.find(({ isHead }) => isHead);
  if (head && git(['rev-parse', '--is-bare-repository']) === 'true') return branchNameOf(head.name);

  const names = new Set(refs.flatMap(({ name }) => branchNameOf(name) ?? []));
  const configured = (...scope: string[]): string =>
    git(['config', ...scope, '--default', '', '--get', 'init.defaultBranch']);
  // The only branch of a clone may be a pull request's, as in a CI job.
  const only = names.size === 1 && !refs.some(({ name }) => REMOTE_BRANCH_REGEX.test(name)) ? [...names] : [];
  return [configured('--local'), findFirstBranch(git), ...only, configured(), ...USUAL_NAMES].find((name) =>
    names.has(name ?? ''),
  );
}

/** The tips of the default branch, here and on the main remotes. Either may be ahead of the other. */
export function findDefaultTips(git: GitRunner, refs: Ref[]): string[] {
  const name = findDefaultName(git, refs);
  if (name === undefined)
    throw new UserError('its default branch is not known; run "git remote set-head origin --auto" there');
  const copies = refs.filter((ref) => branchNameOf(ref.name) === name);
  const isMain = (ref: Ref): boolean => MAIN_REMOTES.includes(REMOTE_BRANCH_REGEX.exec(ref.name)?.[1] ?? '');
  return copies
    .filter((ref) => !copies.some(isMain) || isMain(ref) || ref.name.startsWith('refs/heads/'))
    .map(({ hash }) => hash);
}
