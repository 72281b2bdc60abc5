import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { REPORT_GROUPINGS } from '../../../src/analysis/groupings.ts';
import { total } from '../../../src/base/numbers.ts';
import { compareSessions, listSessions } from '../../../src/index.ts';
import { billedLog } from '../../support/billed-log.ts';
import { GitProject } from '../../support/git-project.ts';
import { HISTORY_FLAGS, HISTORY_WINDOW, writeDays } from '../../support/history.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { goodSession } from '../../support/scoring.ts';

const M = 1_000_000;

/** Has work past midnight, a second model within a task, two branches in a session, and a warm-up in no task. */
function writeMixedHistory(sandbox: Sandbox) {
  writeDays(sandbox, 20, (at) => ({
    model: at % 3 ? 'claude-opus-4-7' : 'atlas-3',
    cwd: `/srv/p${at % 2}`,
    version: `2.1.${at % 4}`,
  }));
  const log = billedLog(
    'late',
    [{ input: M }, { model: 'claude-haiku-4-5', input: M, after: 120 }, { input: M }],
    '2026-03-31T23:59:00Z',
    { gitBranch: 'cart' },
  );
  const before = log.records.length;
  log.wait(7200).user('Now a new task: write a database migration that adds the invoices table').say('Written.');
  for (const record of log.records.slice(before)) record.gitBranch = 'invoices';
  const warmUp = billedLog('warm-up', [{ model: 'claude-haiku-4-5', input: 2 * M }], '2026-04-01T05:00:00Z', {
    isSidechain: true,
    agentId: 'a1',
  });
  warmUp.records[0].message = { role: 'user', content: 'Warmup' };
  sandbox.write('logs/late.jsonl', `${log}${warmUp}`);
}

it.each(REPORT_GROUPINGS)('rows by %s add up to the total', async (by) => {
  const sandbox = new Sandbox();
  writeMixedHistory(sandbox);
  const { groups, total_tasks, avg_fitness, spend, shipped, tasks_with } = await sandbox.report({
    ...HISTORY_WINDOW,
    by,
  });
  const sum = (pick: (row: (typeof groups)[number]) => number | null | undefined) =>
    total(groups.map((row) => pick(row) ?? 0));
  expect(sum((row) => row.total_tasks)).toBe(total_tasks);
  expect(sum((row) => row.tasks_with_pushback)).toBe(tasks_with.pushback);
  expect(sum((row) => row.shipped.tasks.unknown)).toBe(shipped.tasks.unknown);
  expect(sum((row) => row.spend_usd)).toBeCloseTo(spend.usd, 4);
  expect(sum((row) => row.spend.unpriced_models['atlas-3'])).toBe(spend.unpriced_models['atlas-3']);
  expect(sum((row) => row.avg_fitness * row.total_tasks) / total_tasks).toBeCloseTo(avg_fitness, 5);
});

it('bills a response to its own day and model, shares a session out by task, and shows what is in no task', async () => {
  const sandbox = new Sandbox();
  writeMixedHistory(sandbox);
  const rowsBy = async (by) =>
    (await sandbox.report({ ...HISTORY_WINDOW, paths: ['logs/late.jsonl'], by })).groups.map((row) => [
      row.group,
      row.total_tasks,
      Math.round(row.spend_usd),
    ]);
  expect(await rowsBy('month')).toEqual([
    ['2026-03', 1, 5],
    ['2026-04', 1, 8],
  ]);
  expect(await rowsBy('model')).toContainEqual(['claude-haiku-4-5', 0, 3]);
  expect(await rowsBy('branch')).toEqual([
    ['cart', 1, 11],
    ['invoices', 1, 0],
    [null, 0, 2],
  ]);
});

it.each([
  [24, 'worse', 'Worse: bad against good'],
  [8, 'too_early', 'No model is shown to differ in fitness from good'],
])('over %d days, calls a difference %s exactly as compare does', async (days, verdict, words) => {
  const sandbox = new Sandbox();
  writeDays(sandbox, days + 1, (at) => (at % 2 ? { model: 'bad', work: 'bad' } : { model: 'good' }));
  const [good, bad] = (await sandbox.report({ ...HISTORY_WINDOW, by: 'model' })).groups;
  const { comparisons } = await compareSessions({ ...sandbox.options, ...HISTORY_WINDOW, models: ['good', 'bad'] });
  expect([good.comparison, bad.comparison.verdict, comparisons[0].verdict]).toEqual([null, verdict, verdict]);
  expect(good.fitness_interval[0]).toBeLessThan(good.avg_fitness);
  expect(good.fitness_interval[1]).toBeGreaterThan(good.avg_fitness);
  expect((await sandbox.obs(['health-report', ...HISTORY_FLAGS, '--by', 'model'])).stdout).toContain(words);
});

it('tests only the largest of many groups, and says so', async () => {
  const sandbox = new Sandbox();
  writeDays(sandbox, 14, (at) => ({ model: `m${at}` }));
  const { groups } = await sandbox.report({ ...HISTORY_WINDOW, by: 'model' });
  expect(groups.filter(({ comparison }) => comparison)).toHaveLength(10);
  expect((await sandbox.obs(['health-report', ...HISTORY_FLAGS, '--by', 'model'])).stdout).toContain(
    'The 3 smallest were not',
  );
});

it('does not blame a model for the project that it was used in', async () => {
  const sandbox = new Sandbox();
  writeDays(sandbox, 25, (at) => (at % 2 ? { model: 'bad', work: 'bad', cwd: '/srv/hard' } : { model: 'good' }));
  const [, bad] = (await sandbox.report({ ...HISTORY_WINDOW, by: 'model' })).groups;
  expect(bad.comparison).toMatchObject({ verdict: 'too_early', explained_by_project_mix: true });
});

it('gives the share shipped and the cost of a shipped task for each group', async () => {
  const project = new GitProject();
  project.task('cart');
  project.task('list');
  project.git('switch', '-c', 'work');
  project.task('tax');
  const { groups, shipped } = await project.report({ by: 'branch' });
  expect(groups.map(({ group, shipped }) => [group, shipped.share])).toEqual([
    ['main', 1],
    ['work', 0],
  ]);
  expect([groups[1].shipped.usd_per_task, shipped.usd_per_task]).toEqual([
    null,
    expect.closeTo(groups[0].spend_usd / 2, 5),
  ]);
  const report = async (...flags: string[]) =>
    (await project.sandbox.obs(['health-report', ...HISTORY_FLAGS, ...flags])).stdout;
  expect(await report('--by', 'branch')).toMatch(/Total +2 of 3 +67% +\$0\.\d\d +0 +0\n/);
  expect(await report('--by', 'branch', '--markdown')).toMatch(/\| work \| 0 of 1 \| 0% \|/);
  expect(await report()).toMatch(/Shipped, where git knows +2 of 3 tasks/);
});

it('refuses an unknown grouping', async () => {
  await expect(new Sandbox().report({ by: 'colour' as never })).rejects.toThrow('--by must be one of project, model');
});

describe('--person', () => {
  const peopleIn = async (sandbox: Sandbox, paths: string[] = []) =>
    (await sandbox.report({ by: 'person', paths })).groups.map(({ group, total_tasks }) => [group, total_tasks]);

  it('names stored and shared metrics without text, and nothing else does', async () => {
    const sandbox = new Sandbox();
    sandbox.env.USER = 'login-name';
    for (const name of ['a', 'b', 'c']) sandbox.write(`${name}.jsonl`, goodSession(name));
    await sandbox.obs(['score', 'a.jsonl', 'b.jsonl', 'c.jsonl', '--out', 'shared']);
    expect(
      sandbox
        .list('shared')
        .map((name) => sandbox.read(`shared/${name}`))
        .join(),
    ).not.toMatch(/"person"|login-name/);
    await sandbox.obs(['score', 'a.jsonl', '--person', ' Zoë ', '--no-text', '--out', 'shared']);
    await sandbox.obs(['score', 'b.jsonl', '--person', 'second', '--no-store', '--out', 'shared']);
    expect(await peopleIn(sandbox, ['shared'])).toEqual([
      ['second', 1],
      ['Zoë', 1],
      [null, 1],
    ]);
    expect(await peopleIn(sandbox)).toEqual([
      ['Zoë', 1],
      [null, 2],
    ]);
    expect((await listSessions({ ...sandbox.options, text: false })).sessions.map(({ person }) => person)).toContain(
      'Zoë',
    );
  });

  it('keeps the name when the session grows or the cache is lost, and takes a new one', async () => {
    const sandbox = new Sandbox();
    const log = goodSession('a');
    await sandbox.score([sandbox.write('a.jsonl', log)], { person: 'first' });
    const { sessions } = await sandbox.score([sandbox.write('a.jsonl', log.user('Thanks').say('Welcome.'))]);
    rmSync(sandbox.path('data/cache.db'));
    expect([sessions[0].person, await peopleIn(sandbox)]).toEqual(['first', [['first', 1]]]);
    await sandbox.score(['a.jsonl'], { person: 'second' });
    expect(await peopleIn(sandbox)).toEqual([['second', 1]]);
  });

  it('refuses a name of several lines', async () => {
    const { status, stderr } = await new Sandbox().obs(['score', '--person', 'a\nb']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('--person must be one line')]);
  });
});
