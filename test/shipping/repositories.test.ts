import { chmodSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { fingerprintsUnder } from '../../src/store/fingerprint.ts';
import { codeFor, GitProject } from '../support/git-project.ts';

const WINDOW = ['--days', '120', '--until', '2026-05-31'];
const MIXED = [
  { merged: 1, unmerged: 1 },
  { merged: 1, unmerged: 1 },
];
const isWindows = process.platform === 'win32';

/** One task on the first branch, and one on a side branch that is still checked out. */
function projectWithBranches(first = 'main', side = 'work') {
  const project = new GitProject(first);
  project.task('cart');
  project.git('switch', '-c', side);
  project.task('tax');
  return project;
}

describe('the default branch', () => {
  it("is the repository's first, whatever the names are", async () => {
    expect(await projectWithBranches('stable', 'main').fates()).toEqual(MIXED);
  });

  it("is the remote's, even if the local copy of it is behind", async () => {
    const project = projectWithBranches('main', 'release');
    project.git('clone', '.', '../clone');
    project.task('fees');
    project.git('-C', '../clone', 'fetch');
    expect((await project.fates({ repo: 'clone' }))[0]).toEqual({ merged: 3 });
  });

  it('is HEAD in a bare repository', async () => {
    const project = projectWithBranches('stable', 'main');
    project.git('switch', 'stable');
    project.git('clone', '--bare', '.', '../shop.git');
    rmSync(project.folder, { recursive: true });
    expect((await project.fates())[0]).toEqual({ unknown: 2 });
    expect(await project.fates({ repo: 'shop.git' })).toEqual(MIXED);
  });

  it("is not taken to be a pull request's branch, the only one in a CI checkout", async () => {
    const project = projectWithBranches();
    project.git('init', '-b', 'work', '../job');
    project.git('-C', '../job', 'fetch', '../shop', 'work:refs/remotes/origin/work');
    project.git('-C', '../job', 'checkout', '-B', 'work', 'origin/work');
    const { status, stdout, stderr } = await project.sandbox.obs([
      'health-report',
      'logs',
      ...WINDOW,
      '--json',
      '--repo',
      'job',
    ]);
    expect([status, JSON.parse(stdout).shipped.tasks.unknown]).toEqual([0, 2]);
    expect(stderr).toContain('its default branch is not known');
  });
});

it('counts the commits of worktrees and subfolders once, also after a worktree is removed', async () => {
  const project = new GitProject();
  project.git('worktree', 'add', '../tax-page');
  project.git('worktree', 'add', '--detach', '../detached');
  project.task('tax', { folder: 'tax-page' });
  project.task('fees', { folder: 'detached' });
  project.commit('api/index.ts', '', 'Add the API');
  project.task('cart', { folder: 'shop/api', commit: 'none' });
  project.task('list');
  await project.sandbox.score(['logs']);
  expect(await project.fates({ paths: [] })).toEqual([
    { merged: 2, unmerged: 2 },
    { merged: 1, unmerged: 2 },
  ]);
  project.git('merge', '--no-ff', 'tax-page');
  project.git('worktree', 'remove', '../tax-page');
  project.git('branch', '-d', 'tax-page');
  expect((await project.fates({ paths: [] }))[0]).toEqual({ merged: 3, unmerged: 1 });
});

it('links shared metrics, which hold no code, subject or path, to the repository that they are read in', async () => {
  const project = projectWithBranches();
  project.task('fees', { commit: 'none' });
  project.commitAll('Fees');
  await project.sandbox.score(['logs'], { out: 'shared', store: false });
  const files = project.sandbox.list('shared').map((name) => project.sandbox.read(`shared/${name}`));
  expect(files.join()).not.toMatch(/Value0|values for|fees\.ts/);
  const fates = await project.fates({ paths: ['../shared'], cwd: project.folder });
  expect(fates[0]).toEqual({ merged: 1, unmerged: 2 });
});

it('hashes no line with a secret', async () => {
  const project = new GitProject();
  project.save(project.startSession('env').edit('.env', '', 'DB_PASSWORD=correct-horse-9'));
  const [session] = (await project.sandbox.score(['logs'])).sessions;
  expect(session.task_metrics[0].edit_hashes).toBeUndefined();
});

it.each([
  ['git is missing', [], { PATH: '' }, 'git is not installed'],
  ['--repo does not exist', ['--repo', 'nowhere'], {}, '--repo nowhere: what shipped is unknown'],
  ['--repo is no repository', ['--repo', 'logs'], {}, 'not a git repository'],
])('gives the rest of the report if %s', async (_, flags, env, warning) => {
  const project = projectWithBranches();
  const { status, stdout, stderr } = await project.sandbox.obs(
    ['health-report', 'logs', ...WINDOW, '--json', ...flags],
    { env },
  );
  const { shipped, avg_fitness, spend } = JSON.parse(stdout);
  expect([status, stderr]).toEqual([0, expect.stringContaining(warning)]);
  expect(shipped).toMatchObject({ tasks: { unknown: 2 }, commits: { unknown: 2 }, share: null, usd_per_task: null });
  expect(await project.report()).toMatchObject({ avg_fitness, spend, shipped: { share: 0.5 } });
});

it('does not call work unmerged in a shallow clone, which may lack its squash', async () => {
  const project = projectWithBranches();
  project.git('switch', 'main');
  project.git('merge', '--squash', 'work');
  project.git('commit', '-m', 'Tax');
  project.commit('other.ts', codeFor('other'), 'Other');
  project.git('clone', '--depth=1', '--no-single-branch', pathToFileURL(project.folder).href, '../shallow');
  expect((await project.fates({ repo: 'shallow' }))[0]).toEqual({ unknown: 2 });
});

describe.skipIf(isWindows)('git is only read', () => {
  function writeScript({ sandbox }: GitProject, name: string, body = '') {
    const path = sandbox.write(name, `#!/bin/sh\necho "$@" >> "${sandbox.path('ran')}"\n${body}\n`);
    chmodSync(path, 0o755);
    return path;
  }

  it("changes no file, and runs none of the repository's programs", async () => {
    const project = projectWithBranches();
    project.commit('.gitattributes', '* diff=own filter=own\n', 'Attributes');
    const script = writeScript(project, 'script.sh');
    for (const hook of ['reference-transaction', 'post-index-change', 'pre-auto-gc'])
      writeScript(project, `shop/.git/hooks/${hook}`);
    const keys =
      'diff.external diff.own.command diff.own.textconv filter.own.clean filter.own.smudge core.fsmonitor core.pager gpg.program';
    for (const key of keys.split(' ')) project.git('config', key, script);
    project.git('config', 'log.showSignature', 'true');
    const before = fingerprintsUnder(project.folder);
    expect(await project.fates()).toEqual(MIXED);
    expect([existsSync(project.sandbox.path('ran')), fingerprintsUnder(project.folder)]).toEqual([false, before]);
  });

  it('fetches nothing into a partial clone, and uses the content that it has', async () => {
    const project = new GitProject();
    project.task('cart');
    project.commit('cart.ts', codeFor('basket'), 'Rename');
    project.task('tax', { commit: 'none' });
    project.commitAll('Tax');
    project.git('config', 'uploadpack.allowFilter', 'true');
    project.git('clone', '--filter=blob:none', pathToFileURL(project.folder).href, '../partial');
    project.git('-C', '../partial', 'config', 'protocol.file.allow', 'always');
    project.git('-C', '../partial', 'config', 'remote.origin.uploadpack', writeScript(project, 'upload.sh'));
    const before = fingerprintsUnder(project.sandbox.path('partial'));
    expect((await project.fates({ repo: 'partial' }))[0]).toEqual({ merged: 2 });
    expect(existsSync(project.sandbox.path('ran'))).toBe(false);
    expect(fingerprintsUnder(project.sandbox.path('partial'))).toEqual(before);
  });

  it('is asked in batches, and again only when a ref has moved', async () => {
    const project = projectWithBranches();
    const { sandbox } = project;
    writeScript(project, 'bin/git', `PATH="${process.env.PATH}" exec git "$@"`);
    const run = async () => {
      sandbox.write('ran', '');
      await sandbox.score(['logs']);
      const [tasks] = await project.fates({ paths: [], env: { ...sandbox.env, PATH: sandbox.path('bin') } });
      return { tasks, calls: readFileSync(sandbox.path('ran'), 'utf8').split('\n').length - 1 };
    };
    const first = await run();
    expect(await run()).toEqual({ tasks: MIXED[0], calls: 0 });
    for (const name of ['a', 'b', 'c', 'd']) project.task(name);
    project.git('branch', '--force', 'main', 'work');
    expect(await run()).toEqual({ tasks: { merged: 6 }, calls: first.calls });
    renameSync(project.folder, sandbox.path('moved'));
    expect((await run()).tasks).toEqual({ unknown: 6 });
  });
});

it.each([
  [['-b', 'fix-HEAD-requests'], 'fix-HEAD-requests'],
  [['--detach'], null],
])('takes the branch from what a commit prints after "git checkout %s"', async (args, branch) => {
  const project = new GitProject();
  project.git('checkout', ...args);
  const log = project.task('tax');
  for (const record of log.records) record.gitBranch = undefined;
  project.sandbox.write(`logs/${log.sessionId}.jsonl`, log);
  expect((await project.report({ by: 'branch' })).groups.map(({ group }) => group)).toEqual([branch]);
});
