import { renameSync, rmSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { loadReceipt } from '../../src/features/receipt/index.ts';
import { healthReport, listSessions, listTasks, runChecks, scorePaths } from '../../src/index.ts';
import { Machine } from '../support/machine.ts';
import { mockEndpoint } from '../support/mock-endpoint.ts';
import { asStream, junitXml } from '../support/runs.ts';

const STRICT = {
  custom_rules: [{ id: 'force_push', command: 'git push*--force*' }],
  guards: [{ source: 'policy', rule: 'force_push' }],
  assertions: [{ not_touched: 'db/migrations' }, { never: 'DROP TABLE' }],
};

function storedFiles(machine: Machine): string[] {
  return machine.list().map((name) => machine.read(`data/metrics/${name}`));
}

function withViolation(settings: object | undefined) {
  const machine = new Machine();
  const repository = machine.createRepository('campsite', settings);
  const log = machine
    .startSession(`${repository}/api`)
    .edit('db/migrations/1.sql', 'a', 'DROP TABLE a')
    .bash('git push --force')
    .test(true)
    .say('Done.');
  const statuses = async () => (await runChecks(machine.optionsIn(repository))).verdicts.map(({ status }) => status);
  return { machine, repository, path: machine.saveLog(log), statuses };
}

describe("a project's settings", () => {
  it.each([1, 2])('apply to its sessions from any working directory, with %i threads', async (threads) => {
    const { machine, repository, path, statuses } = withViolation({ ...STRICT, weights: { time_efficiency: 0 } });
    machine.saveLog(machine.finishedSession('/srv/bank'));
    await scorePaths([], { ...machine.options, settings: { threads } });
    const first = storedFiles(machine);
    const otherRepository = machine.createRepository('clone', {
      antipatterns: { retry_loop: false },
      exemplars: { positive: ['no'] },
    });
    for (const cwd of [repository, otherRepository, machine.folder]) {
      rmSync(machine.path('data/cache.db'));
      expect((await healthReport(machine.optionsIn(cwd))).other_scorers).toEqual([]);
      await scorePaths([], machine.optionsIn(cwd));
      await scorePaths([machine.path('.claude/projects')], machine.optionsIn(cwd));
      expect(storedFiles(machine)).toEqual(first);
    }
    rmSync(path);
    expect(await statuses()).toEqual(['failed', 'failed', 'failed']);
  });

  it('apply to an explicit path from another project, without changing its stored metrics', async () => {
    const { machine, repository } = withViolation(STRICT);
    const path = machine.saveLog(machine.startSession('/srv/bank').bash('git push --force').say('Pushed.'));
    const { sessions } = await scorePaths([path], machine.optionsIn(repository));
    expect(sessions[0].task_metrics[0].antipatterns_detected).toEqual(['force_push']);
    expect(storedFiles(machine).join()).not.toContain('force_push');
  });

  it.each([
    ['is moved', (machine: Machine) => renameSync(machine.path('campsite'), machine.path('moved'))],
    ['has a broken settings file', (machine: Machine) => machine.write('campsite/obs.config.json', '{"guards": [')],
  ])('still apply to the stored metrics when the checkout %s', async (_, change) => {
    const { machine } = withViolation(STRICT);
    await machine.score([]);
    const first = storedFiles(machine);
    change(machine);
    rmSync(machine.path('data/cache.db'));
    expect((await listSessions(machine.options)).sessions).toMatchObject([{ project: 'campsite' }]);
    expect(storedFiles(machine)).toEqual(first);
  });

  it('keep their stored results while the settings file is temporarily missing', async () => {
    const { machine, path, statuses } = withViolation(STRICT);
    await machine.score([]);
    rmSync(machine.path('campsite/obs.config.json'));
    expect((await healthReport(machine.options)).common_antipatterns).toEqual([]);
    rmSync(path);
    machine.createRepository('campsite', STRICT);
    expect(await statuses()).toEqual(['failed', 'failed', 'failed']);
  });

  it('cause stored sessions to be rescored once when they change', async () => {
    const { machine, repository, statuses } = withViolation(undefined);
    await machine.score([]);
    machine.createRepository('campsite', STRICT);
    expect(await statuses()).toEqual(['failed', 'failed', 'failed']);
    const onProgress = vi.fn();
    await runChecks({ ...machine.optionsIn(repository), onProgress });
    expect(onProgress.mock.calls.filter(([, total]) => total > 0)).toEqual([]);
  });

  it("apply project aliases only to that project's sessions, from any working directory", async () => {
    const machine = new Machine();
    const repository = machine.createRepository('clone', { project_aliases: { '/srv': 'theirs', clone: 'theirs' } });
    for (const [days, cwd] of [repository, '/srv/bank'].entries())
      machine.saveLog(machine.finishedSession(cwd, { days }));
    for (const cwd of [repository, machine.folder])
      expect((await listSessions(machine.optionsIn(cwd))).sessions.map(({ project }) => project)).toEqual([
        'bank',
        'theirs',
      ]);
  });
});

describe('rescoring never loses stored data', () => {
  it('keeps a request given with --intent, and the score based on it', async () => {
    const machine = new Machine();
    const path = machine.write('runs/1.jsonl', asStream(machine.finishedSession('/srv/shop')));
    const { sessions } = await machine.score([path], {
      intent: `Add a late checkout option. ${'It has to be quick. '.repeat(40)}`,
    });
    const first = storedFiles(machine);
    expect((await machine.score(['runs'])).sessions).toEqual(sessions);
    expect(storedFiles(machine)).toEqual(first);
  });

  it.each([
    ['a new task', 'Now add paging to the list of pitches', 2],
    ['more of the same task', 'continue', 1],
  ])("keeps a sub-agent's steps when its log is deleted and the session continues with %s", async (_, words, tasks) => {
    const machine = new Machine();
    const [parent, helper] = machine.delegatedSession('/srv/shop', false, 10);
    const path = machine.saveLog(parent, helper);
    const [before] = (await machine.score([])).sessions;
    rmSync(path.replace('.jsonl', ''), { recursive: true });
    machine.saveLog(parent.user(words).read('src/pitches.ts').say('I have looked at it.'));
    expect(await healthReport(machine.options)).toMatchObject({
      total_sessions: 1,
      total_tasks: tasks,
      outcomes: { failed: tasks === 2 ? 2 : 1 },
    });
    const receipt = await loadReceipt(parent.sessionId, machine.options);
    expect(receipt.tasks.flatMap((task) => task.execution_trace.map(({ tool }) => tool))).toEqual([
      'Task',
      'Edit',
      'Bash',
      'Read',
    ]);
    expect(receipt.totals).toMatchObject({ tool_calls: 4, missing_sub_agent_logs: 0 });
    expect(receipt.totals.tokens.output).toBeGreaterThan(before.totals.tokens.output);
    expect(machine.list()).toHaveLength(1);
  });
});

it.each([
  ['score --last', (machine: Machine, cwd: string) => machine.obs(['score', '--last'], { cwd })],
  [
    'a hook',
    (machine: Machine, cwd: string) =>
      machine.obsProcess(['hook'], { cwd, input: JSON.stringify({ hook_event_name: 'SessionStart', cwd }) }),
  ],
])('%s stores older transcripts in the background', async (_, run) => {
  const machine = new Machine();
  const repository = machine.createRepository();
  machine.saveLog(machine.finishedSession('/srv/bank', { days: 25 }));
  machine.saveLog(machine.finishedSession(repository, { days: 0 }));
  expect((await run(machine, repository)).status).toBe(0);
  await vi.waitFor(() => expect(JSON.parse(machine.read('data/hooks/scan.json')).pid).toBeNull(), { timeout: 60_000 });
  expect((await listSessions({ ...machine.options, scan: false })).total_sessions).toBe(2);
});

it('--out includes stored sessions whose transcripts are deleted', async () => {
  const machine = new Machine();
  const paths = ['/srv/shop', '/srv/bank'].map((cwd) => machine.saveLog(machine.finishedSession(cwd, { days: 35 })));
  await machine.score([]);
  for (const path of paths) rmSync(path);
  expect(await machine.exitCodeOf(['score', '--project', 'shop', '--out', 'team/ana'])).toBe(0);
  expect((await listTasks({ ...machine.options, paths: ['team'] })).tasks).toMatchObject([{ project: 'shop' }]);
});

it('--out includes test results stored by an earlier run', async () => {
  const machine = new Machine();
  const path = machine.saveLog(machine.finishedSession('/srv/shop'));
  await machine.score([path], { results: [machine.write('junit.xml', junitXml('<failure/>'))] });
  await machine.score([], { out: 'out' });
  expect((await listTasks({ ...machine.options, paths: ['out'] })).tasks).toMatchObject([{ outcome: 'failed' }]);
});

it('sends each score to a collector once, and again only if it changes', async () => {
  const machine = new Machine();
  const collector = await mockEndpoint(() => ({ body: {} }));
  const sent = async (...flags: string[]) => {
    collector.requests.length = 0;
    expect((await machine.obs(['export', '--endpoint', collector.url, ...flags])).status).toBe(0);
    return JSON.stringify(collector.requests).match(/"fitness \d/g)?.length ?? 0;
  };
  const log = machine.finishedSession('/srv/shop');
  machine.saveLog(log);
  expect([await sent(), await sent()]).toEqual([1, 0]);
  machine.saveLog(machine.finishedSession('/srv/shop'));
  expect(await sent()).toBe(1);
  machine.saveLog(log.user('no, that is wrong').edit('src/a.ts').say('Changed.'));
  expect([await sent(), await sent('--resend')]).toEqual([1, 2]);
});

it('the library uses the given environment to find its data folder and settings', async () => {
  const machine = new Machine();
  machine.write('.config/agent-obs/obs.config.json', '{"target": 0.9}');
  const path = machine.saveLog(machine.finishedSession('/srv/shop'));
  const { target, written_to } = await scorePaths([path], { env: { HOME: machine.folder }, cwd: machine.folder });
  expect(written_to).toEqual([expect.stringContaining(machine.folder)]);
  if (process.platform === 'linux') expect(target).toBe(0.9);
});

it('reports an empty user.db as damaged, and does not modify it', async () => {
  const machine = new Machine();
  machine.saveLog(machine.finishedSession('/srv/shop'));
  machine.write('data/user.db', '');
  expect(await machine.obs(['score'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('user.db: the database is damaged'),
  });
  expect([machine.read('data/user.db'), machine.list()]).toEqual(['', []]);
});
