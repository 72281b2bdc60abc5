import { UserError } from '../base/errors.ts';
import { withCommas } from '../base/excerpt.ts';
import { DAY_SECONDS } from '../base/time.ts';
import type { GitEvidence } from '../shipping/evidence.ts';
import { hashFileName } from '../shipping/hashes.ts';
import { type Commit, type GitCommit, History } from '../shipping/history.ts';
import { candidatesFor, findOwnCommit, startOfEvidence } from '../shipping/link-task.ts';
import { parsePatch } from '../shipping/patch.ts';
import { findDefaultTips, type Ref } from './default-branch.ts';
import type { GitRunner } from './run-git.ts';

// Only git's plumbing commands read content here. They run no hook, filter or diff driver, and use no index.

/** Stashes, notes and the snapshots that tools keep under other refs are left out, as they are not branches. */
const REF_FOLDERS = ['heads', 'remotes', 'tags', 'pull', 'merge-requests'].map((name) => `refs/${name}`);
const COMMIT_FORMAT = '--format=%H %at %ct %P%n%B%x00';
const DIFF_TREE = ['diff-tree', '--stdin', '-r', '--root', '--no-ext-diff', '--no-textconv'];
/** Larger files and commits are generated or imported, and would take most of the time. */
const MAX_FILE_SIZE = '512k';
const MAX_FILES_IN_PATCH = 1000;
const MAX_COMMITS = 50_000;
const COMMITS_PER_BATCH = 200;
/** Git stops at the first commit before `--max-age`, and clocks can be wrong. */
const HISTORY_MARGIN_SECONDS = DAY_SECONDS;

type Progress = (done: number, total: number) => void;

function listRefs(git: GitRunner): Ref[] {
  const format = '--format=%(objectname)%09%(refname)%09%(symref)%09%(HEAD)';
  const lines = git(['for-each-ref', format, ...REF_FOLDERS]).split('\n');
  return lines.filter(Boolean).map((line) => {
    const [hash = '', name = '', target = '', head] = line.split('\t');
    return { hash, name, target, isHead: head === '*' };
  });
}

function findPullRequestTips(refs: Ref[]): Map<string, string> {
  return new Map(
    refs.flatMap(({ name, hash }) => {
      const number = /^refs\/pull\/(\d+)\/head$/.exec(name)?.[1];
      return number ? [[number, hash]] : [];
    }),
  );
}

function listCommits(git: GitRunner, flags: string[], starts: string[]): GitCommit[] {
  if (starts.length === 0) return [];
  const output = git(['rev-list', '--encoding=UTF-8', COMMIT_FORMAT, ...flags, '--stdin'], starts);
  return output.split('\0').flatMap((entry) => {
    const [, fields, message = ''] = /^\s*commit \w+\n([^\n]*)\n(.*)/s.exec(entry) ?? [];
    if (!fields) return [];
    const [hash = '', authorTime, commitTime, ...parents] = fields.trim().split(' ');
    return { hash, parents, authorTime: Number(authorTime), commitTime: Number(commitTime), message };
  });
}

/** A commit outlives its branch until git collects it. */
function findNamedCommits(git: GitRunner, evidence: GitEvidence[]): Map<string, GitCommit> {
  const logged = [...new Set(evidence.flatMap(({ commits }) => commits.flatMap(({ hash }) => hash ?? [])))];
  if (logged.length === 0) return new Map();
  const queries = logged.map((hash) => `${hash}^{commit}`);
  const full = git(['cat-file', '--batch-check=%(objectname)'], queries).split('\n');
  const existing = full.filter((line) => /^[0-9a-f]+$/.test(line));
  const commits = new Map(listCommits(git, ['--no-walk'], existing).map((commit) => [commit.hash, commit]));
  return new Map(
    logged.flatMap((hash, at) => {
      const commit = commits.get(full[at] ?? '');
      return commit ? [[hash, commit]] : [];
    }),
  );
}

/** Each commit's part of the output of `git diff-tree`. */
function diffCommits(git: GitRunner, flags: string[], commits: Commit[]): [Commit, string][] {
  const byHash = new Map(commits.map((commit) => [commit.hash, commit]));
  const output = git(['-c', `core.bigFileThreshold=${MAX_FILE_SIZE}`, ...DIFF_TREE, ...flags], [...byHash.keys()]);
  const parts = `\n${output}`.split(/\n([0-9a-f]{40,64})(?=\n)/);
  return parts.flatMap((part, at) => {
    const commit = at % 2 === 1 ? byHash.get(part) : undefined;
    return commit ? [[commit, parts[at + 1] ?? '']] : [];
  });
}

function* inBatches(commits: Commit[], progress: Progress): Generator<Commit[]> {
  for (let done = 0; done < commits.length; done += COMMITS_PER_BATCH) {
    yield commits.slice(done, done + COMMITS_PER_BATCH);
    progress(Math.min(commits.length, done + COMMITS_PER_BATCH), commits.length);
  }
}

/** A partial clone lacks the content of some commits, and git gives up at the first of them. */
function withoutMissingContent(git: GitRunner, commits: Commit[]): Commit[] {
  const trees = commits.flatMap(({ hash, parents }) => [hash, ...parents]);
  const objects = git(['rev-list', '--objects', '--no-walk', '--quiet', '--missing=print', '--stdin'], trees);
  const missing = new Set(objects.match(/(?<=^\?)\w+/gm));
  return diffCommits(git, ['--raw', '--no-renames'], commits)
    .filter(([, raw]) => !raw.split(' ').some((word) => missing.has(word)))
    .map(([commit]) => commit);
}

function readPatches(git: GitRunner, progress: Progress, commits: Commit[]): void {
  const read = (some: Commit[]): void => {
    for (const [commit, diff] of diffCommits(git, ['--patch', '--unified=0', '--find-renames'], some))
      commit.patch = parsePatch(diff);
  };
  const unread = [...new Set(commits)].filter(
    ({ patch, files }) => !patch && files.length > 0 && files.length <= MAX_FILES_IN_PATCH,
  );
  for (const batch of inBatches(unread, progress)) {
    try {
      read(batch);
    } catch {
      read(withoutMissingContent(git, batch));
    }
  }
}

/** Reads the commits since the earliest of this work, and the patches of those that touch its files. */
export function readHistory(git: GitRunner, evidence: GitEvidence[], progress: Progress): History {
  const refs = listRefs(git);
  const defaultTips = refs.length === 0 ? [] : findDefaultTips(git, refs);
  const named = findNamedCommits(git, evidence);
  const times = [...evidence.map(startOfEvidence), ...Array.from(named.values(), ({ commitTime }) => commitTime)];
  const since = Math.max(0, times.reduce((a, b) => Math.min(a, b)) - HISTORY_MARGIN_SECONDS);
  const worktreeHeads = git(['worktree', 'list', '--porcelain']).match(/(?<=^HEAD )0*[1-9a-f][0-9a-f]*$/gm) ?? [];
  const tips = [...refs.map(({ hash }) => hash), ...worktreeHeads];
  const reachable = listCommits(git, ['--date-order', `--max-age=${since}`, `--max-count=${MAX_COMMITS + 1}`], tips);
  if (reachable.length > MAX_COMMITS)
    throw new UserError(`it has over ${withCommas(MAX_COMMITS)} commits since this work began; choose a later window`);
  const history = new History({
    reachable,
    named,
    defaultTips,
    pullRequestTips: findPullRequestTips(refs),
  });

  // The first commit of a shallow clone appears to add every file.
  const isShallow = git(['rev-parse', '--is-shallow-repository']) === 'true';
  const isCutOff = ({ parents }: Commit): boolean => isShallow && parents.length === 0;
  history.isComplete = !history.commits.some(isCutOff);
  const changes = history.commits.filter((commit) => commit.parents.length <= 1 && !isCutOff(commit));
  for (const batch of inBatches(changes, progress))
    for (const [commit, lines] of diffCommits(git, ['--name-status', '--no-renames'], batch))
      history.setFiles(
        commit,
        Array.from(lines.matchAll(/^\w+\t"?(.*?)"?$/gm), ([, path = '']) => hashFileName(path)),
      );

  const touching = (files: string[]): Commit[] => [...new Set(files)].flatMap((file) => history.touching(file));
  const logged = evidence.flatMap((each) => each.commits.map((commit) => [commit, each, history] as const));
  const edited = evidence.flatMap(({ edits }) => edits.map(({ file }) => file));
  readPatches(git, progress, [...logged.flatMap((each) => candidatesFor(...each)), ...touching(edited)]);
  // A task's commit can hold files that the log shows no edit of.
  readPatches(git, progress, touching(logged.flatMap((each) => findOwnCommit(...each)?.files ?? [])));
  return history;
}
