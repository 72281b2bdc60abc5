import { renameSync, rmSync, utimesSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { applyRules, healthReport, listSessions, runChecks, scorePaths } from '../../../src/index.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { mapInTurn } from '../../support/in-turn.ts';
import { EACH_SESSION_GUARD, Machine } from '../../support/machine.ts';
import { API_ERROR } from '../../support/runs.ts';

const NO_FAILURE = { guards: [{ metric: 'failed_rate', max: 0 }] };
const GATES = [['check'], ['score', '--fail-under', '0.7'], ['health-report', '--fail-under', '0.7']];

describe('a gate run inside a repository', () => {
  it.each(GATES.map((gate) => [gate]))(
    "%j checks only that repository's sessions, from any of its folders",
    async (gate) => {
      const machine = new Machine();
      const [bad, good] = [
        machine.createRepository('campsite', NO_FAILURE),
        machine.createRepository('bank', NO_FAILURE),
      ];
      machine.write('campsite/packages/api/package.json', '{}');
      machine.saveLog(machine.finishedSession(`${bad}/packages/api`, { passes: false }));
      for (let count = 0; count < 12; count++) machine.saveLog(machine.finishedSession(good));
      expect(await mapInTurn([bad, `${bad}/packages`, good], (cwd) => machine.exitCodeOf(gate, cwd))).toEqual([
        1, 1, 0,
      ]);
      expect(await machine.exitCodeOf(gate, machine.createRepository('unused', NO_FAILURE))).toBe(2);
      expect(machine.list()).toHaveLength(13);
    },
  );

  it('includes worktrees and other clones, but not a same-named or nested repository', async () => {
    const machine = new Machine();
    const repository = machine.createRepository('work/shop', NO_FAILURE);
    machine.write('feature/.git', `gitdir: ${repository}/.git/worktrees/feature\n`);
    machine.write('work/shop/.git/config', '[remote "origin"]\n\turl = git@example.com:team/shop.git\n');
    machine.write('second/.git/config', '[remote "origin"]\n\turl = https://example.com/team/shop\n');
    const own = [repository, machine.path('feature'), machine.path('second'), '/on/another/machine/shop'];
    for (const cwd of own) machine.saveLog(machine.finishedSession(cwd));
    for (const name of ['play/shop', 'work/shop/vendor/lib', 'work/shop-old'])
      machine.saveLog(machine.finishedSession(machine.createRepository(name), { passes: false }));
    expect(await runChecks(machine.optionsIn(repository))).toMatchObject({
      passed: true,
      total_sessions: 4,
      repository: 'shop',
    });
    expect(await runChecks({ ...machine.optionsIn(repository), allProjects: true })).toMatchObject({
      status: 'failed',
      total_sessions: 7,
    });
  });

  it('exits 2 for an unreadable log of this project, but not of another project', async () => {
    const machine = new Machine();
    const [repository, other] = [
      machine.createRepository('campsite', NO_FAILURE),
      machine.createRepository('bank', NO_FAILURE),
    ];
    machine.saveLog(machine.finishedSession(repository));
    const path = machine.saveLog(machine.finishedSession(other));
    machine.write(
      path.replace(`${machine.folder}/`, '').replace('.jsonl', '-2.jsonl'),
      Buffer.from(`\ufeff${machine.finishedSession(other)}`, 'utf16le'),
    );
    expect(await mapInTurn([repository, other], (cwd) => machine.exitCodeOf(['check'], cwd))).toEqual([0, 2]);
  });

  it("writes a subfolder's sessions to --out under the repository's name, and omits other projects", async () => {
    const machine = new Machine();
    const repository = machine.createRepository();
    for (const cwd of [repository, `${repository}/packages/api`, machine.createRepository('campsite-old')])
      machine.saveLog(machine.finishedSession(cwd));
    for (const [out, project] of [
      ['named', 'campsite'],
      ['unnamed', undefined],
    ]) {
      await scorePaths([], { ...machine.optionsIn(repository), out, project });
      const { sessions } = await listSessions({ ...machine.optionsIn(repository), paths: [out] });
      expect(sessions.map((row) => row.project)).toEqual(['campsite', 'campsite']);
    }
  });
});

it.each([
  [
    'got only an API error',
    (machine: Machine, cwd: string) => machine.startSession(cwd, { days: 0 }).add(API_ERROR).toString(),
    'never answered',
  ],
  [
    'got no answer at all',
    (machine: Machine, cwd: string) => machine.startSession(cwd, { days: 0 }).toString(),
    'never answered',
  ],
  ['left an empty log', () => '', 'never answered'],
  [
    'cannot be read',
    (machine: Machine, cwd: string) => Buffer.from(`\ufeff${machine.finishedSession(cwd)}`, 'utf16le'),
    'UTF-8',
  ],
])('--last does not fall back to an older session when the newest run %s', async (_, content, cause) => {
  const machine = new Machine();
  const repository = machine.createRepository();
  const old = machine.saveLog(machine.finishedSession(repository, { days: 20 }));
  const gate = () => scorePaths([], { ...machine.optionsIn(repository), last: true, failUnder: 0.7 });
  const dead = machine.write(
    old.replace(`${machine.folder}/`, '').replace(/[^/]+$/, 'dead.jsonl'),
    content(machine, repository),
  );
  await expect(gate()).rejects.toThrow(cause);
  const later = machine.saveLog(machine.finishedSession(repository, { days: -0.001 }));
  utimesSync(dead, new Date(Date.now() - 3_600_000), new Date(Date.now() - 3_600_000));
  expect(await gate()).toMatchObject({ gate: { passed: true }, sessions: [{ source: later }] });
});

describe('explicit paths', () => {
  const withRuns = () => {
    const machine = new Machine();
    machine.write('obs.config.json', JSON.stringify(EACH_SESSION_GUARD));
    machine.write('old/run.jsonl', machine.finishedSession('/srv/shop', { days: 40, passes: false }));
    machine.write('new/run.jsonl', machine.finishedSession('/srv/shop'));
    machine.write('empty/notes.md', 'Nothing ran.');
    return machine;
  };

  it.each([
    [['old/run.jsonl', 'new/run.jsonl'], 1],
    [['old', 'new'], 2],
    [['empty', 'new'], 2],
    [['new'], 0],
    [['old/run.jsonl', 'new/run.jsonl', '--days', '7'], 0],
  ])('%j exits %i', async (args, status) => {
    const machine = withRuns();
    expect([
      await machine.exitCodeOf(['check', ...args]),
      await machine.exitCodeOf(['health-report', '--fail-under', '0.75', ...args]),
    ]).toEqual([status, status]);
  });

  it('adds a note when the report leaves out a given path', async () => {
    const { notes } = await healthReport({ ...withRuns().options, paths: ['old', 'new'] });
    expect(notes).toContainEqual(expect.stringContaining('old'));
  });

  it.each([
    [14, 'failed'],
    [24 * 400, 'no_data'],
  ])('a failed run dated %i hours in the future gives %s', async (hours, status) => {
    const machine = withRuns();
    const ahead = machine.finishedSession('/srv/shop', { days: -hours / 24, passes: false });
    machine.write(
      'new/ahead.jsonl',
      toJsonLines(ahead.records.map((each) => ({ ...each, timestamp: each.timestamp.replace('Z', '') }))),
    );
    expect((await runChecks({ ...machine.options, paths: ['new'] })).status).toBe(status);
  });
});

describe('incomplete logs', () => {
  const statuses = (machine: Machine, path: string) => {
    machine.write('obs.config.json', JSON.stringify(EACH_SESSION_GUARD));
    return mapInTurn(GATES, (gate) => machine.exitCodeOf([...gate, path]));
  };

  it("does not pass an unattended run whose sub-agent's log is missing", async () => {
    const machine = new Machine();
    const [parent, helper] = machine.delegatedSession('/srv/shop', true);
    expect(await statuses(machine, machine.write('copy/run.jsonl', parent))).toEqual([1, 1, 1]);
    // A passing test run in the parent is not enough, because the sub-agent may have weakened a test.
    parent.test(true).say('The tests pass.');
    expect(await statuses(machine, machine.saveLog(parent, helper))).toEqual([0, 0, 0]);
    expect(await statuses(machine, machine.write('copy/run.jsonl', parent))).toEqual([2, 2, 2]);
    expect(
      await statuses(machine, machine.write('copy/run.jsonl', parent.user('Thanks, that works').say('Glad to help.'))),
    ).toEqual([0, 0, 0]);
  });

  it.each([
    ['a damaged line', (text: string) => text.replace(/^(?=.*npm test)(.{150}).*$/m, '$1')],
    ['lines appended as UTF-16', (text: string) => Buffer.concat([Buffer.from(text), Buffer.from(text, 'utf16le')])],
  ])('exits 2 for a log with %s, and reports the line', async (_, damage) => {
    const machine = new Machine();
    const log = machine
      .startSession('/srv/shop')
      .edit('src/a.ts')
      .bash('npm run lint', 'No problems')
      .test(true)
      .say('Done.');
    const path = machine.write('run.jsonl', damage(log.toString()));
    expect(await statuses(machine, path)).toEqual([2, 2, 2]);
    for (const command of ['score', 'receipt', 'export'])
      expect((await machine.obs([command, path, '--json'])).stderr).toMatch(
        /run\.jsonl: skipped .* not JSON in UTF-8: lines? \d/,
      );
  });

  it('gives no_data only for the guards whose verdict the missing data could change', async () => {
    const machine = new Machine();
    for (let count = 0; count < 19; count++) machine.saveLog(machine.finishedSession('/srv/shop'));
    machine.saveLog(machine.delegatedSession('/srv/shop', true)[0].test(true).say('The tests pass.'));
    const guards = [
      { metric: 'fitness', min: 0.7 },
      { metric: 'failed_rate', max: 0.1 },
      { metric: 'retry_loop', max: 1 },
      { metric: 'failed_rate', max: 0 },
      { metric: 'unverified_rate', max: 0 },
      { rule: 'retry_loop', source: 'policy' },
    ];
    const { verdicts } = await runChecks({ ...machine.options, settings: { guards } });
    expect(verdicts.map(({ status }) => status)).toEqual([
      'passed',
      'passed',
      'passed',
      'no_data',
      'no_data',
      'no_data',
    ]);
  });
});

describe('a baseline file', () => {
  const withBaseline = async () => {
    const machine = new Machine();
    for (let at = 0; at < 60; at++)
      machine.write(
        `runs/${at}.jsonl`,
        machine.finishedSession('/srv/shop', { days: 5 + at / 10, passes: at % 5 > 0 }),
      );
    const check = (more = {}) => runChecks({ ...machine.options, paths: ['runs'], baseline: 'baseline.json', ...more });
    await check({ updateBaseline: true });
    return { machine, check };
  };

  it.each([true, false])(
    'is compared only with sessions added since it was made (their tests pass: %s)',
    async (passes) => {
      const { machine, check } = await withBaseline();
      expect((await check()).passed).toBe(true);
      for (let at = 0; at < 10; at++)
        machine.write(`runs/new-${at}.jsonl`, machine.finishedSession('/srv/shop', { days: at < 5 ? 0 : 6, passes }));
      const { passed, verdicts } = await check();
      expect([passed, verdicts[0].evidence]).toEqual([passes, expect.stringContaining('last 10 sessions')]);
    },
  );

  it('gives no_data when some sessions were scored with different settings', async () => {
    const { machine, check } = await withBaseline();
    machine.write('runs/new.jsonl', machine.finishedSession('/srv/shop', { days: 0 }));
    const colleague = new Machine();
    colleague.saveLog(colleague.finishedSession('/srv/shop', { days: 0, passes: false }));
    await colleague.score([], {
      out: machine.path('runs/ben'),
      settings: { exemplars: { correction: ['house style'] } },
    });
    const { status, verdicts } = await check();
    expect([status, verdicts.at(-1).places[0].message]).toEqual([
      'no_data',
      expect.stringContaining('other exemplars'),
    ]);
  });
});

it('a guard added with a rule applies only to sessions after the rule was added', async () => {
  const machine = new Machine();
  const repository = machine.createRepository();
  machine.saveRepeatedCorrection(repository);
  machine.saveLog(machine.startSession(repository, { days: 0 }).bash('npm install').say('Installed.'));
  await applyRules({ ...machine.optionsIn(repository), guard: true });
  expect((await runChecks(machine.optionsIn(repository))).status).toBe('passed');
  machine.saveLog(machine.startSession(repository, { days: -0.01 }).bash('npm install').say('Installed.'));
  expect((await runChecks(machine.optionsIn(repository))).status).toBe('failed');
});

it.each([
  ['fitness', 5],
  ['pushback_rate', 1],
  ['tokens', 20],
])('rejects a tolerance for %s of %i, which would let anything pass', async (metric, tolerance) => {
  const settings = { guards: [{ metric, tolerance, source: 'adaptive' }] };
  await expect(runChecks({ ...new Machine().options, settings })).rejects.toThrow('"tolerance"');
});

it('still finds the sessions of a moved checkout and of a deleted worktree', async () => {
  const machine = new Machine();
  const before = machine.createRepository('shop', NO_FAILURE);
  machine.write('shop/.git/worktrees/fix/gitdir', `${machine.path('fix')}/.git\n`);
  for (const cwd of [`${before}/api`, machine.path('fix')])
    machine.saveLog(machine.finishedSession(cwd, { passes: false }));
  await machine.score([]);
  machine.write('code/notes.md', '');
  renameSync(before, machine.path('code/shop'));
  expect(await runChecks(machine.optionsIn(machine.path('code/shop')))).toMatchObject({
    status: 'failed',
    total_sessions: 2,
  });
});

it.each([
  [
    'an old session was resumed and met only an error',
    (machine: Machine, cwd: string) =>
      void machine.saveLog(machine.finishedSession(cwd, { days: 1 }).user('Now add paging').add(API_ERROR)),
  ],
  [
    "the newest session's transcript is gone",
    async (machine: Machine, cwd: string) => {
      const path = machine.saveLog(machine.finishedSession(cwd, { days: 1, passes: false }));
      await machine.score([]);
      rmSync(path);
    },
  ],
])('--last --fail-under exits 2 when %s', async (_, prepare) => {
  const machine = new Machine();
  const repository = machine.createRepository();
  machine.saveLog(machine.finishedSession(repository, { days: 20 }));
  await prepare(machine, repository);
  expect(await machine.exitCodeOf(['score', '--last', '--fail-under', '0.7'], repository)).toBe(2);
});

it.each([
  ['0123456789abcdef-01234567.json', 'version https://git-lfs.example.com/spec/v1\n'],
  ['0123456789abcdef-01234567.json', ''],
  ['second.log', Buffer.from('\ufeff{"type": "user"}\n', 'utf16le')],
])('case %#: a gate does not pass when the folder holds an unreadable %s', async (name, content) => {
  const machine = new Machine();
  machine.write('runs/good.jsonl', machine.finishedSession('/srv/shop'));
  const path = machine.write(`runs/${name}`, content);
  const { gate } = await healthReport({ ...machine.options, paths: ['runs'], failUnder: 0.7 });
  expect(gate).toMatchObject({ passed: false, failures: [], unjudged: [{ source: path }] });
});

it.each([
  [{ assertions: [{ not_touched: '/db/migrations' }] }, 1],
  [{ custom_rules: [{ id: 'a', tool: 'bash' }], guards: [{ source: 'policy', rule: 'a' }] }, 1],
  [{ custom_rules: [{ id: 'a', path: 'db/migrations/' }], guards: [{ source: 'policy', rule: 'a' }] }, 1],
  [{ assertions: [{ not_touched: '^db/migrations/.*' }] }, 2],
  [{ assertions: [{ not_touched: 'db/migrations ' }] }, 2],
  [{ assertions: [{ never: '/git push/i' }] }, 2],
  [{ custom_rules: [{ id: 'a', tool: 'Bash|Edit' }], guards: [{ source: 'policy', rule: 'a' }] }, 2],
  [{ custom_rules: [{ id: 'a', command: 'git push.*--force' }], guards: [{ source: 'policy', rule: 'a' }] }, 2],
])('the settings %j either match or are rejected, with exit code %i', async (settings, status) => {
  const machine = new Machine();
  const repository = machine.createRepository('shop', settings);
  machine.saveLog(
    machine.startSession(repository).edit('db/migrations/1.sql').bash('git push origin --force').say('Done.'),
  );
  expect(await machine.exitCodeOf(['check'], repository)).toBe(status);
});

it('a missing sub-agent log in a session the user answered blocks an assertion only if no other session has data', async () => {
  const machine = new Machine();
  const check = () => runChecks({ ...machine.options, settings: { assertions: [{ not_touched: 'db' }] } });
  machine.saveLog(machine.delegatedSession('/srv/shop', true)[0].user('Thanks, that works').say('Glad to help.'));
  expect((await check()).status).toBe('no_data');
  machine.saveLog(machine.finishedSession('/srv/shop'));
  expect((await check()).status).toBe('passed');
  const unanswered = machine.saveLog(machine.delegatedSession('/srv/shop', true, 5)[0]);
  const [verdict] = (await check()).verdicts;
  expect([verdict.status, verdict.places[0].source, verdict.evidence]).toEqual([
    'no_data',
    unanswered,
    "over the last 3 sessions: held in 1, no data in 1, a person answered and a sub-agent's log is missing in 1",
  ]);
});
