import { basename, dirname, join, resolve } from 'node:path';
import { type SessionAndTask, tasksInSession } from '../analysis/distinct-tasks.ts';
import type { ShippingLookup, SpendAndShipping } from '../analysis/shipped.ts';
import { digest } from '../base/digest.ts';
import { UserError } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { getOrCompute, once } from '../base/once.ts';
import { gitFolder } from '../config/repository.ts';
import { readHistory } from '../git/read-history.ts';
import { createGitRunner } from '../git/run-git.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';
import { gitEvidenceHashOf, gitEvidenceOf } from '../metrics/summary.ts';
import { CommitFates } from '../shipping/commit-fate.ts';
import type { TaskShipping } from '../shipping/evidence.ts';
import { linkTask } from '../shipping/link-task.ts';
import { fingerprintsUnder, treeFingerprint } from '../store/fingerprint.ts';
import type { IndexedSession } from '../store/index/indexed-session.ts';
import { readCachedShipping, saveShipping } from '../store/shipping-cache.ts';
import { packageVersion } from '../workspace/package-files.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The parts of a git folder that hold its refs, or say which of them is the default branch. */
const REF_FILES = ['HEAD', 'packed-refs', 'refs', 'reftable', 'shallow', 'config'];

/** Looks only at files, so that a repeated report starts no process. */
function fingerprintRefs(root: string): string {
  const folder = gitFolder(root);
  const worktreeHeads = fingerprintsUnder(join(folder, 'worktrees')).filter(([path]) => basename(path) === 'HEAD');
  return digest(
    packageVersion(),
    ...REF_FILES.map((name) => treeFingerprint(join(folder, name))),
    String(worktreeHeads),
  );
}

/** The main checkout of the repository at this folder, or the repository itself if it is bare. */
function findNamedRepository(folder: string, { cwd, env }: Workspace): string {
  const path = resolve(cwd, folder);
  const common = resolve(path, createGitRunner(path, env)(['rev-parse', '--git-common-dir']));
  return basename(common) === '.git' ? dirname(common) : common;
}

/** Metrics from another machine have no folder here, and use the current repository if they belong to its project. */
function createRepositoryFinder({ projects }: Workspace): (session: SessionSummary) => string | null {
  const here = once(() => projects.current());
  const byOrigin = new Map<object, string | null>();
  return (session) => {
    const origin = (session as Partial<IndexedSession>).view?.logged ?? session;
    return getOrCompute(byOrigin, origin, () => {
      const own = projects.repositoryRootOf({ project_path: origin.project_path });
      const local = own === null && here()?.isRepository && here()?.owns(origin) ? here()?.folder : undefined;
      return own ?? projects.repositoryRootOf(local ? { project_path: local } : origin);
    });
  };
}

function askRepository(
  root: string,
  tasks: TaskSummary[],
  { store, env, progress }: Workspace,
): Map<number, TaskShipping> {
  const state = { repository: digest(root), refs: fingerprintRefs(root) };
  const hashes = tasks.map((task) => gitEvidenceHashOf(task) as number);
  const known = readCachedShipping(store.cache, state, hashes);
  const missing = store.cache.whileReading(
    () =>
      new Map(hashes.flatMap((hash, at) => (known.has(hash) ? [] : [[hash, gitEvidenceOf(tasks[at] as TaskSummary)]]))),
  );
  if (missing.size === 0) return known;
  const history = readHistory(createGitRunner(root, env), [...missing.values()], (done, total) =>
    progress(done, total, 'Reading commits'),
  );
  const fates = new CommitFates(history);
  const found = new Map(Array.from(missing, ([hash, evidence]) => [hash, linkTask(evidence, history, fates)]));
  saveShipping(store.cache, state, found);
  return new Map([...known, ...found]);
}

/**
 * Asks git what became of these tasks, in each session's own repository or else in `repo`. A repository that cannot be
 * read gives a warning, and its tasks stay unknown.
 */
export function loadShipping(
  entries: SessionAndTask[],
  repo: string | undefined,
  workspace: Workspace,
): ShippingLookup {
  const orWarn = <Result>(subject: string, ask: () => Result): Result | null => {
    try {
      return ask();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      workspace.warn(`${subject}: what shipped is unknown: ${error.message}`);
      return null;
    }
  };
  const named = repo === undefined ? undefined : orWarn(`--repo ${repo}`, () => findNamedRepository(repo, workspace));
  const findRepository = named === undefined ? createRepositoryFinder(workspace) : (): string | null => named;
  const withEvidence = entries.filter(({ task }) => gitEvidenceHashOf(task) !== null);
  const results = new Map<string | null, Map<number, TaskShipping> | null>();
  for (const [root, own] of groupBy(withEvidence, ({ session }) => findRepository(session))) {
    const tasks = own.map(({ task }) => task);
    if (root !== null)
      results.set(
        root,
        orWarn(root, () => askRepository(root, tasks, workspace)),
      );
  }
  return ({ session, task }) => {
    const hash = gitEvidenceHashOf(task);
    return hash === null ? undefined : results.get(findRepository(session))?.get(hash);
  };
}

/** The prices, and what git says of one session. The lookup also works for a copy of it without text or paths. */
export function loadSpendAndShipping(
  session: SessionSummary,
  repo: string | undefined,
  workspace: Workspace,
): SpendAndShipping {
  const shippingOf = loadShipping(tasksInSession(session), repo, workspace);
  return { prices: workspace.prices, shippingOf: ({ task }) => shippingOf({ session, task }) };
}
