import { copyFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { applyRules, listFailures, listTasks, runChecks, searchFailures, suggestRules } from '../../src/index.ts';
import { HookCaller } from '../support/hooks.ts';
import { Machine, PRIVATE_REQUEST } from '../support/machine.ts';
import { ROOT } from '../support/sandbox.ts';
import { startServer } from '../support/server.ts';

describe('metrics files written for sharing', () => {
  it.each([
    [undefined, 0],
    [false, 0],
    [true, 1],
  ])('with the text option %s, %i of them contain transcript text', async (text, count) => {
    const machine = new Machine();
    machine.write('run/conversation.jsonl', machine.finishedSession('/srv/bank', { request: PRIVATE_REQUEST }));
    await machine.score(['run'], { out: 'out', text });
    expect([
      machine.filesContaining('out', 'merger').length,
      machine.filesContaining('run', 'merger').length - 1,
    ]).toEqual([count, count]);
    expect([
      machine.list('out').length,
      machine.list('run').length,
      machine.filesContaining('data/metrics', 'merger').length,
    ]).toEqual([1, 2, 1]);
  });

  it('are stripped of earlier text by default only if the stored metrics also have that text', async () => {
    const machine = new Machine();
    const stored = machine.saveLog(machine.finishedSession('/srv/bank', { request: PRIVATE_REQUEST }));
    await machine.score([], { out: 'out', text: true });
    await machine.score(
      [machine.write('job.jsonl', machine.finishedSession('/srv/bank', { request: PRIVATE_REQUEST }))],
      {
        out: 'out',
        text: true,
        store: false,
      },
    );
    rmSync(stored);
    machine.saveLog(machine.finishedSession('/srv/shop'));
    await machine.score([], { out: 'out', project: 'shop' });
    expect(machine.filesContaining('out', 'merger')).toHaveLength(1);
    await machine.score([], { out: 'out', text: false });
    expect([machine.filesContaining('out', 'merger'), machine.list('out').length]).toEqual([[], 3]);
  });
});

it('Markdown reports have no text without --text, and inside a repository omit other projects', async () => {
  const machine = new Machine();
  const cwd = machine.createRepository();
  machine.saveLog(machine.finishedSession(cwd, { passes: false, request: 'Fix the secret door' }));
  machine.saveLog(
    machine.finishedSession(machine.createRepository('bank'), { passes: false, request: PRIVATE_REQUEST }),
  );
  const words = async (...flags: string[]) =>
    [
      ...new Set(
        (await machine.obs(['health-report', '--markdown', ...flags], { cwd })).stdout.match(/secret door|merger/g),
      ),
    ].sort();
  expect([await words(), await words('--text'), await words('--text', '--all-projects')]).toEqual([
    [],
    ['secret door'],
    ['merger', 'secret door'],
  ]);
  const unused = await machine.obs(['health-report', '--markdown', '--text'], { cwd: machine.createRepository('new') });
  expect(unused.stdout).not.toMatch(/bank|merger/);
});

it.each([[['export', '--out']], [['failures', 'export']]])(
  '%j writes text inside a repository only with --text',
  async (args) => {
    const machine = new Machine();
    machine.createRepository();
    machine.saveLog(
      machine
        .finishedSession('/srv/bank', { request: PRIVATE_REQUEST })
        .user('no, mention the merger, not the sale')
        .say('Yes.'),
    );
    const holdsText = async (folder: string, ...flags: string[]) => {
      machine.write(`${folder}/README`, '');
      await machine.obs([...args, `${folder}/rows.json`, ...flags]);
      return machine.filesContaining(folder, 'merger').length > 0;
    };
    expect([await holdsText('campsite'), await holdsText('campsite', '--text'), await holdsText('backup')]).toEqual([
      false,
      true,
      true,
    ]);
  },
);

it('output in CI has no text without --text, but still gives file locations', async () => {
  const machine = new Machine();
  const said = 'no, ask the liquidator first, not the bank';
  const [path] = [2, 3, 4, 5].map((days) =>
    machine.saveLog(
      machine
        .finishedSession('/srv/bank', { days, passes: false, request: PRIVATE_REQUEST })
        .user(said)
        .test(false)
        .say('Asked.'),
    ),
  );
  const [{ id }] = (await listFailures(machine.options)).patterns;
  const commands = [
    ['score', path],
    ['score', '--json'],
    ['health-report'],
    ['receipt', path],
    ['search', 'bank'],
    ['export'],
    ['signals', 'list'],
    ['watch', path, '--once'],
    ['suggest', '--json'],
    ['failures', 'list'],
    ['failures', 'show', id],
    ['failures', 'search'],
    ['failures', 'export'],
    ['failures', 'confirm', id, '--json'],
    ['agent', 'grade', '--dry-run', '--json'],
  ];
  for (const args of commands) {
    const shows = async (...flags: string[]) =>
      /merger|liquidator/.test(JSON.stringify(await machine.obs([...args, ...flags], { env: { CI: 'true' } })));
    expect([args, await shows(), await shows('--text')]).toEqual([args, false, true]);
  }
  const { stdout } = await machine.obs(['score', path, '--fail-under', '0.9'], { env: { GITHUB_ACTIONS: 'true' } });
  expect(stdout).toMatch(/^::error .*\.claude\/projects\/.*\.jsonl:\d+/m);
});

it.each(
  [['health-report'], ['export'], ['check'], ['failures', 'list'], ['agent', 'vitals'], ['agent', 'lessons']].map(
    (args) => [args],
  ),
)('%j with --project and --no-text does not mention other projects', async (args) => {
  const machine = new Machine();
  machine.write('obs.config.json', '{"guards": [{"metric": "fitness", "min": 0}]}');
  for (const cwd of ['/srv/shop', '/srv/bank']) machine.saveRepeatedCorrection(cwd);
  const { status, stdout } = await machine.obs([...args, '--project', 'shop', '--no-text', '--json']);
  expect([status, stdout.includes('shop'), stdout.includes('bank')]).toEqual([0, true, false]);
});

describe('the server', () => {
  it('requires its token even on loopback, reuses it after a restart, and accepts it in the URL', async () => {
    const machine = new Machine();
    const { token, get, stop } = await startServer(machine);
    const anonymous = { authorization: undefined };
    expect((await get('/api/sessions', anonymous)).status).toBe(401);
    expect((await get('/?token=wrong', anonymous)).status).toBe(401);
    const { status, headers } = await get(`/?token=${token}`, anonymous);
    const [cookie] = headers['set-cookie'][0].split(';');
    expect([status, cookie.includes(token), (await get('/api/sessions', { ...anonymous, cookie })).status]).toEqual([
      200,
      false,
      200,
    ]);
    await stop();
    expect([(await startServer(machine)).token, machine.modeOf('data/serve-token')]).toEqual([token, 0o600]);
  });

  it.each([
    [['--project', 'shop'], 'project=bank'],
    [['--model', 'atlas'], 'model=claude'],
    [['--days', '7'], 'days=90'],
  ])('started with %j does not let the query ?%s widen what it serves', async (flags, query) => {
    const machine = new Machine();
    const own = machine.startSession('/srv/shop');
    own.model = 'atlas';
    machine.saveLog(own.say('Done.'));
    const others = [20, 21].map((days) =>
      machine
        .finishedSession('/srv/bank', { days, request: PRIVATE_REQUEST })
        .user('no, mention the merger, not the sale')
        .say('Yes.'),
    );
    for (const log of others) machine.saveLog(log);
    const { get } = await startServer(machine, flags);
    const id = others[0].sessionId;
    const routes = ['sessions', 'health', 'failures', 'drift', 'efficiency', 'vitals'].flatMap((name) => [
      `/api/${name}`,
      `/api/${name}?${query}`,
    ]);
    const searches = ['/api/search?q=sale', `/api/search?q=sale&${query}`, '/page/search?q=sale'];
    for (const route of [...routes, ...searches, `/page/view?${query}`])
      expect([route, JSON.stringify((await get(route)).body)]).toEqual([
        route,
        expect.not.stringMatching(`merger|${id}${query.includes('bank') ? '' : '|bank'}`),
      ]);
    for (const route of [`/api/sessions/${id}`, `/api/sessions/${id}/receipt`, `/page/session?id=${id}`])
      expect((await get(route)).status).toBe(404);
    expect((await get(`/api/sessions/${own.sessionId}`)).status).toBe(200);
  });
});

it('a server that covers only some tasks of a session shows no text of the others', async () => {
  const machine = new Machine();
  const log = machine.startSession('/srv/bank', { days: 20, request: 'Plan the merger.\nAsk the board.' });
  log.bash('make merger', 'error: no merger', { failed: true }).say('The merger is planned.');
  machine.saveLog(
    log
      .wait(18 * 86_400)
      .user('Now add paging to the list of pitches')
      .edit('list.ts')
      .say('Added.'),
  );
  const { get } = await startServer(machine, ['--days', '7']);
  const id = log.sessionId;
  for (const route of [`/api/sessions/${id}`, `/api/sessions/${id}/receipt`, `/page/session?id=${id}`]) {
    const text = JSON.stringify((await get(route)).body);
    expect([route, text.includes('add paging'), text.includes('merger')]).toEqual([route, true, false]);
  }
  expect((await get('/api/search?q=merger')).body.matches).toEqual([]);
});

describe('a rules file', () => {
  it("in a repository gets only that project's lessons, unless all projects are requested", async () => {
    const machine = new Machine();
    const [bank, campsite] = [machine.createRepository('bank'), machine.createRepository()];
    machine.saveRepeatedCorrection(`${bank}/api`);
    machine.saveLog(machine.finishedSession(campsite).user('no, use pnpm, not npm').say('Yes.'));
    const rules = async (cwd: string, more = {}) =>
      (await suggestRules({ ...machine.optionsIn(cwd), ...more })).suggestions.map(({ pattern, count }) => [
        pattern,
        count,
      ]);
    const [[id]] = await rules(bank);
    expect([await rules(bank), await rules(campsite), await rules(machine.createRepository('new'))]).toEqual([
      [[id, 5]],
      [],
      [],
    ]);
    expect(await rules(bank, { file: `${campsite}/AGENTS.md` })).toEqual([]);
    await expect(rules(campsite, { patterns: [id] })).rejects.toThrow('this pattern comes from other projects');
    expect(await rules(campsite, { allProjects: true })).toEqual([[id, 6]]);
  });

  it("outside a project never gets text from that project's settings", async () => {
    const machine = new Machine();
    const clone = machine.createRepository('clone', { assertions: [{ command_passed: 'sh their-script.sh' }] });
    machine.saveRepeatedCorrection(clone);
    machine.write('.claude/CLAUDE.md', '# Mine\n');
    await runChecks(machine.optionsIn(clone));
    const diffs = [{}, { file: machine.path('.claude/CLAUDE.md') }].map((more) =>
      suggestRules({ ...machine.optionsIn(clone), ...more }),
    );
    expect((await Promise.all(diffs)).map(({ diff }) => diff.includes('their-script'))).toEqual([true, false]);
    await applyRules(machine.options);
    expect(machine.read('.claude/CLAUDE.md').match(/pnpm|their-script/g)).toEqual(['pnpm']);
  });
});

describe('a secret', () => {
  const secret = `k7${'Qw3rTy9'.repeat(3)}`;

  it('is redacted in nudges', async () => {
    const machine = new Machine();
    const log = machine
      .startSession('/srv/shop')
      .edit('src/a.ts')
      .bash(`API_TOKEN=${secret} npm test`, '2 failed', { failed: true });
    const note = await new HookCaller(machine, log).nudgeFor('Stop', { last_assistant_message: 'All tests pass.' });
    expect(note).toContain('API_TOKEN=[redacted] npm test');
  });

  it('is redacted throughout the session once it is named or given as an answer', async () => {
    const machine = new Machine();
    const log = machine
      .startSession('/srv/shop', { request: `The db password is ${secret}` })
      .bash(`./connect.sh db ${secret}`)
      .say('What is the admin password?')
      .user('Tr0ub4dor&3x')
      .bash("./admin.sh 'Tr0ub4dor&3x' --tag release-2024")
      .say('Done.');
    const { sessions } = await machine.score([machine.write('run.jsonl', log)]);
    expect(JSON.stringify(sessions)).toContain("./admin.sh '[redacted]' --tag release-2024");
    expect([secret, 'Tr0ub4dor'].flatMap((each) => machine.filesContaining('data', each))).toEqual([]);
  });

  it('in a rules or settings file is redacted in the diff of that file', async () => {
    const machine = new Machine();
    const cwd = machine.createRepository();
    machine.saveRepeatedCorrection(cwd);
    machine.write('campsite/CLAUDE.md', `- For pnpm, not npm, use NPM_TOKEN=${secret}\n`);
    machine.write('.claude/settings.json', JSON.stringify({ env: { ANTHROPIC_API_KEY: secret } }, null, 2));
    for (const args of [['suggest'], ['hook', 'install', '--yes']]) {
      const shown = JSON.stringify(await machine.obs(args, { cwd }));
      expect([shown.includes('[redacted]'), shown.includes(secret)]).toEqual([true, false]);
    }
    expect(machine.read('.claude/settings.json')).toContain(secret);
  });

  it('stored in user.db by version 0.1.0 is redacted when the database is opened', async () => {
    const machine = new Machine();
    mkdirSync(machine.path('data'));
    copyFileSync(join(ROOT, 'test/released/folders/0.1.0/data/user.db'), machine.path('data/user.db'));
    const database = new Sqlite(machine.path('data/user.db'));
    const said = `Run deploy --target-token ${secret}`;
    database.prepare("UPDATE entries SET json = json_set(json, '$.text', ?)").run(said);
    database.prepare('UPDATE labels SET text = ?').run(said);
    database.close();
    const { entries } = await searchFailures('', machine.options);
    expect(entries[0].text).toBe('Run deploy --target-token [redacted]');
    expect(machine.filesContaining('data', secret)).toEqual([]);
  });

  it('stored by scoring version 5 is redacted when read', async () => {
    const machine = new Machine();
    await machine.score([machine.write('run.jsonl', machine.finishedSession('/srv/shop'))]);
    rmSync(machine.path('run.jsonl'));
    const name = `data/metrics/${machine.list()[0]}`;
    const metrics = JSON.parse(readFileSync(machine.path(name), 'utf8'));
    metrics.scorer.version = 5;
    metrics.task_metrics[0].user_intent = `Run deploy --target-token ${secret}`;
    machine.write(name, JSON.stringify(metrics));
    expect((await listTasks(machine.options)).tasks).toMatchObject([
      { user_intent: 'Run deploy --target-token [redacted]' },
    ]);
  });
});
