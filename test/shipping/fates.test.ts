import { describe, expect, it } from 'vitest';
import { DAY_MS } from '../../src/base/time.ts';
import { codeFor, GitProject, type TaskOptions } from '../support/git-project.ts';

const one = (fate: string) => [{ [fate]: 1 }, { [fate]: 1 }];

/** The agent works on a branch, and the default branch moves on for weeks. */
function branchedProject(options: TaskOptions = {}) {
  const project = new GitProject();
  project.git('switch', '-c', 'work');
  const log = project.task('cart', options);
  if (options.commit === 'none') project.commitAll('Work in progress');
  project.git('switch', 'main');
  project.time += 40 * DAY_MS;
  project.commit('other.ts', codeFor('other'), 'Add something else');
  return { project, log };
}

const MERGES: Record<string, (project: GitProject) => unknown> = {
  'a merge commit': (project) => project.git('merge', '--no-ff', 'work'),
  'a cherry-pick': (project) => project.git('cherry-pick', 'work'),
  'a squash with new wording': (project) => {
    project.git('merge', '--squash', 'work');
    project.git('commit', '-m', 'Checkout (#7)');
  },
  'a rebase with new wording': (project) => {
    project.git('rebase', 'main', 'work');
    project.git('commit', '--amend', '-m', 'Reworded');
    project.git('switch', 'main');
    project.git('merge', '--ff-only', 'work');
  },
};

describe.each(['printed', 'quiet', 'none'] as const)('work whose commit is %s in the log', (commit) => {
  it.each(Object.keys(MERGES))('is merged after %s, also once its branch is gone, and then reverted', async (how) => {
    const { project } = branchedProject({ commit });
    expect(await project.fates()).toEqual(one('unmerged'));
    MERGES[how](project);
    expect(await project.fates()).toEqual(one('merged'));
    project.git('branch', '-D', 'work');
    expect(await project.fates()).toEqual(one('merged'));
    project.collectGarbage();
    expect(await project.fates()).toEqual(one('merged'));
    project.git('revert', ...(how === 'a merge commit' ? ['-m', '1'] : []), 'HEAD');
    expect(await project.fates()).toEqual(one('reverted'));
    project.git('revert', 'HEAD');
    expect(await project.fates()).toEqual(one('merged'));
  });

  it('is unknown once its branch is deleted without a merge', async () => {
    const { project } = branchedProject({ commit });
    project.git('branch', '-D', 'work');
    expect((await project.fates())[0]).toEqual({ unknown: 1 });
    project.collectGarbage();
    expect((await project.fates())[0]).toEqual({ unknown: 1 });
  });
});

it('finds a reworded commit by its author time and size, when the log shows no edit', async () => {
  const { project, log } = branchedProject({ logsEdit: false });
  MERGES['a rebase with new wording'](project);
  project.collectGarbage();
  expect(await project.shippedOf(log)).toMatchObject({
    fate: 'merged',
    commits: [{ link: 'commit', merged_as: project.head() }],
  });
});

it("finds a lost commit by its subject in a squash's message", async () => {
  const { project } = branchedProject({ logsEdit: false });
  project.git('merge', '--squash', 'work');
  project.git('commit', '-m', 'Checkout (#7)\n\n* Add the values for the cart page');
  project.git('branch', '-D', 'work');
  project.collectGarbage();
  expect(await project.fates()).toEqual(one('merged'));
});

it('counts a commit as merged if a review rewrote its lines before the squash', async () => {
  const { project } = branchedProject();
  project.git('switch', 'work');
  project.commit('cart.ts', codeFor('basket'), 'Rename');
  project.git('switch', 'main');
  MERGES['a squash with new wording'](project);
  expect(await project.fates()).toEqual(one('merged'));
});

it('does not count a commit that was reverted on its branch before the squash', async () => {
  const { project } = branchedProject();
  project.git('switch', 'work');
  project.git('revert', 'HEAD');
  project.commit('tax.ts', codeFor('tax'), 'Add tax');
  project.git('switch', 'main');
  project.git('merge', '--squash', 'work');
  project.git('commit', '--no-edit');
  expect(await project.fates()).toEqual(one('reverted'));
});

it('does not count a commit whose file was dropped from its branch before the squash', async () => {
  const { project } = branchedProject();
  project.git('switch', 'work');
  project.git('rm', 'cart.ts');
  project.commit('tax.ts', codeFor('tax'), 'Add tax instead');
  project.git('switch', 'main');
  project.git('merge', '--squash', 'work');
  project.git('commit', '--no-edit');
  expect(await project.fates()).toEqual(one('unknown'));
});

it("keeps a branch's other commits unmerged when one is picked", async () => {
  const { project } = branchedProject();
  project.git('switch', 'work');
  project.task('tax');
  project.git('switch', 'main');
  project.git('cherry-pick', 'work');
  expect((await project.fates())[0]).toEqual({ merged: 1, unmerged: 1 });
});

it('sees a revert that was made by hand, but not a later rewrite', async () => {
  const project = new GitProject();
  const [cart, tax] = [project.task('cart'), project.task('tax')];
  const revert = project.commit('cart.ts', '', 'Take that out');
  project.commit('tax.ts', codeFor('duty'), 'Rename tax to duty');
  expect(await project.shippedOf(cart)).toMatchObject({ fate: 'reverted', commits: [{ reverted_by: revert }] });
  expect((await project.shippedOf(tax)).fate).toBe('merged');
  expect((await project.sandbox.obs(['receipt', `logs/${cart.sessionId}.jsonl`])).stdout).toContain(
    `reverted by ${revert}`,
  );
});

it('keeps edits merged when only other work of their commit is undone', async () => {
  const project = new GitProject();
  project.task('cart', { commit: 'none' });
  const mixed = project.commit('plan.md', codeFor('plan', 60), 'Cart and plan');
  project.commit('plan.md', '', `Drop the plan\n\nThis reverts commit ${mixed}.`);
  expect(await project.fates()).toEqual(one('merged'));
});

it('does not count it as shipping when the agent reverts its own commit', async () => {
  const project = new GitProject();
  const log = project.task('cart');
  project.runInSession(log, 'git revert --no-edit HEAD', ['revert', '--no-edit', 'HEAD']);
  expect((await project.shippedOf(project.save(log))).fate).toBe('reverted');
});

it('counts an amended commit once', async () => {
  const project = new GitProject();
  const log = project.task('cart');
  project.runInSession(log, 'git commit --amend -m Better', ['commit', '--amend', '-m', 'Better']);
  project.save(log);
  expect(await project.fates()).toEqual(one('merged'));
});

describe('time alone proves nothing', () => {
  it('credits a commit only to the session whose edits it holds', async () => {
    const project = new GitProject();
    const other = project.task('tax', { commit: 'none', file: 'cart.ts' });
    project.sandbox.write('shop/cart.ts', '');
    const reader = project.save(project.startSession('reading').read('README.md'));
    const own = project.task('cart', { commit: 'none' });
    const commit = project.commitAll('Cart');
    expect(await project.shippedOf(own)).toEqual({
      fate: 'merged',
      commits: [{ commit, link: 'edits', fate: 'merged' }],
    });
    expect(await project.shippedOf(other)).toEqual({ fate: 'unknown', commits: [] });
    expect(await project.shippedOf(reader)).toBeNull();
    expect((await project.report()).shipped).toMatchObject({ tasks_without_changes: 1, share: 1 });
  });

  it("ignores someone else's commit made in the same second as a commit that failed silently", async () => {
    const project = new GitProject();
    const log = project.startSession('cart').edit('cart.ts', '', codeFor('cart'));
    project.sandbox.write('shop/tax.ts', codeFor('tax'));
    project.runInSession(log, 'git commit -q -m "Add the cart" 2>/dev/null || true', ['commit', '-q', '-m', 'Add tax']);
    expect((await project.shippedOf(project.save(log))).fate).toBe('unknown');
  });

  it('ignores commits that the agent only looked at, and a branch with no commits of its own', async () => {
    const project = new GitProject();
    const printed = project.gitAt(project.time, 'commit', '--allow-empty', '-m', 'Earlier work');
    project.git('switch', '-c', 'work');
    const log = project.startSession('cart').bash('git log --oneline', project.git('log', '--oneline'));
    project.save(log.bash('cat notes.txt', printed).edit('cart.ts', '', codeFor('cart')));
    expect(await project.fates()).toEqual([{ unknown: 1 }, {}]);
  });

  it('ignores the same lines in an earlier commit, and common lines in a later one', async () => {
    const project = new GitProject();
    project.commit('cart.ts', codeFor('cart'), 'Cart');
    project.task('cart', { commit: 'none' });
    project.save(project.startSession('go').edit('main.go', '', 'if err != nil {\nreturn wrapTheCartError(err)\n}'));
    project.git('checkout', 'cart.ts');
    project.commit('main.go', 'if err != nil {\nreturn nil\n}\n', 'Handle errors');
    expect(await project.fates()).toEqual([{ unknown: 2 }, {}]);
  });
});

it.each([
  [
    'reformatted',
    (log) => log.edit('cart.ts', '', "const label = 'Your shopping cart'"),
    'const label   = "Your shopping cart";\r\n',
  ],
  ['short', (log) => log.edit('cart.ts', 'a = 1', 'a = 2'), 'a = 2\n'],
  ['only a removal', (log) => log.edit('cart.ts', `${codeFor('old')}x`, 'x'), 'x\n'],
  [
    'a whole file with one new line',
    (log) => log.step('Write', { file_path: 'cart.ts', content: codeFor('old', 5) }, 'ok'),
    codeFor('old', 5),
  ],
  [
    'changed again by the agent',
    (log) =>
      log.edit('cart.ts', '', codeFor('firstAttempt', 9)).edit('cart.ts', codeFor('firstAttempt', 9), codeFor('next')),
    codeFor('next'),
  ],
])('links an edit that is %s', async (_, edit, committed) => {
  const project = new GitProject();
  project.commit('cart.ts', codeFor('old'), 'Cart');
  project.save(edit(project.startSession('cart')));
  project.commit('cart.ts', committed, 'Change the cart');
  expect(await project.fates()).toEqual(one('merged'));
});
