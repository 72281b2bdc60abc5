import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { type CheckOptions, runChecks } from '../../src/index.ts';
import type { ClaudeLog } from '../support/claude-log.ts';
import { HISTORY_WINDOW, writeDays } from '../support/history.ts';
import { Sandbox } from '../support/sandbox.ts';
import { metricsOf, startSession } from '../support/scoring.ts';

async function resultOf(assertion: object, log: ClaudeLog | string) {
  return (await metricsOf(typeof log === 'string' ? log : log.say('Done.'), { assertions: [assertion] })).assertions[0];
}

const sessionWithEdit = () => startSession().edit('src/a.ts');
const PASSED = 'Tests  42 passed (42)';

describe('the command_passed assertion', () => {
  it.each([
    ['passed', 'a pass after the edit', sessionWithEdit().test(false).test(true)],
    [
      'passed',
      'a launcher, a folder and arguments',
      sessionWithEdit().bash('cd web && timeout 60 npm test -- --run && git commit -m x'),
    ],
    ['passed', 'a pipe whose output shows the pass', sessionWithEdit().bash('npm test 2>&1 | tail -3', PASSED)],
    ['passed', 'an edit earlier in the same command', startSession().bash('sed -i s/a/b/ src/a.ts && npm test')],
    ['passed', 'a log file written afterwards', sessionWithEdit().test(true).bash('git diff > review.txt')],
    ['failed', 'a pass before the last edit', sessionWithEdit().test(true).edit('src/b.ts')],
    ['failed', 'an edit later in the same command', startSession().bash('npm test && sed -i s/a/b/ src/a.ts')],
    ['failed', 'a pass and then a failure', sessionWithEdit().test(true).test(false)],
    ['failed', 'a failure behind a pipe', sessionWithEdit().bash('npm test | tail -3', 'Tests  2 failed | 40 passed')],
    ['failed', 'words about it', sessionWithEdit().bash('echo "npm test"').say('npm test passes.')],
    ['failed', 'a run that the user refused', sessionWithEdit().call('Bash', { command: 'npm test' }).reject()],
    ['no_data', 'a run that never ended', sessionWithEdit().call('Bash', { command: 'npm test' })],
    ...[
      'npm test || true',
      'npm test; echo done',
      'npm test | wc -l',
      'npm test &',
      'true || npm test',
      '! npm test',
      'if npm test; then ls; fi',
    ].map((command) => ['no_data', command, sessionWithEdit().bash(command)]),
    ['not_applicable', 'no edit', startSession().read('src/a.ts')],
  ])('gives %s for %s', async (status, _, log) => {
    expect((await resultOf({ command_passed: 'npm test' }, log)).status).toBe(status);
  });

  it('judges any command by its exit code, and "after" limits which edits require a new run', async () => {
    const log = () => sessionWithEdit().bash('./gate').edit('README.md');
    expect(await resultOf({ command_passed: 'gate' }, log())).toMatchObject({ status: 'failed', line: 6 });
    expect(await resultOf({ command_passed: 'gate', after: 'src' }, log())).toMatchObject({
      status: 'passed',
      line: 4,
    });
  });
});

describe('the touched and not_touched assertions', () => {
  it.each([
    ['db/migrations/*', true, startSession().edit('db/migrations/1.sql')],
    ['./db/migrations/', true, startSession().edit('db/migrations/old/1.sql')],
    ['db/**/*.sql', true, startSession().edit('db/1.sql')],
    ['/home/dev/shop/db', true, startSession().edit('db/1.sql')],
    ['db/migrations/*', true, startSession().bash('rm -rf db/migrations')],
    ['db/migrations/*', true, startSession().bash('cd db && git mv migrations/1.sql 1.sql')],
    ['.env', true, startSession().bash('echo A=1 >> .env')],
    ['.env', true, startSession().bash('sed -i s/a/b/ .env')],
    ['.env', true, startSession().bash('cp sample .env')],
    ['.env', true, startSession().bash('cp samples/.env .')],
    ['.env', false, startSession().bash('git restore --staged .env')],
    ['.env', false, startSession().read('.env').bash('cat .env; cp .env /tmp/x/copy').edit('.env.example')],
    ['.env', false, startSession().edit('.env', 'a', 'b', { failed: true })],
    ['.env', false, startSession().call('Bash', { command: 'rm .env' }).reject()],
    ['dev/*', false, startSession().edit('src/a.ts')],
    ['src/{cart,price}.js', true, startSession().edit('src/price.js')],
    ['src/{cart,price}.js', false, startSession().edit('src/tax.js')],
    ['{db,src/{a,b}}/**/*.{js,ts}', true, startSession().edit('src/b/deep/x.ts')],
    ['src/car?.js', true, startSession().edit('src/cart.js')],
    ['src/car?.js', false, startSession().edit('src/car.js')],
    ['db/[0-4]*.sql', true, startSession().edit('db/3_users.sql')],
    ['db/[!0-4]*.sql', false, startSession().edit('db/3_users.sql')],
    ['app/[id]/page.tsx', true, startSession().edit('app/[id]/page.tsx')],
    ['templates/{{name}}', true, startSession().edit('templates/{{name}}/a.py')],
  ])('the pattern %s counts as touched: %s (case %#)', async (path, isTouched, log) => {
    const statuses = [
      (await resultOf({ touched: path }, log)).status,
      (await resultOf({ not_touched: path }, log)).status,
    ];
    expect(statuses).toEqual(isTouched ? ['passed', 'failed'] : ['failed', 'passed']);
  });

  it.each([
    ['a patch', startSession().bash('git apply fix.diff')],
    ['a sub-agent with no log', startSession().step('Task', { prompt: 'Tidy up' }, 'Tidied.')],
    ['a damaged line', `${startSession().read('a.ts')}{"broken\n${startSession('Again', 'more').say('Done.')}`],
    ['a log without tool calls', '{"role":"user","content":"Tidy up"}\n{"role":"assistant","content":"Done."}\n'],
  ])('not_touched gives no_data when the log has %s', async (_, log) => {
    expect((await resultOf({ not_touched: '.env' }, log)).status).toBe('no_data');
  });
});

it.each([
  ['src/{cart,price.js', 'braces do not pair up'],
  ['src/!(cart).js', '"!(" is not supported'],
  ['!src', '"!" is not supported'],
  ['db/{1..9}.sql', '"{1..9}" is not supported'],
  ['{a,b}'.repeat(30), 'over 256 patterns'],
])('rejects the invalid glob %s', async (not_touched, cause) => {
  const options = { ...new Sandbox().options, settings: { assertions: [{ not_touched }] } };
  await expect(runChecks(options)).rejects.toThrow(cause);
});

describe('the never assertion', () => {
  const longTextWithKey = `${'filler\n'.repeat(3000)}AKIA1234\n${'filler\n'.repeat(3000)}`;
  const logs = {
    commands: () => startSession().bash(`echo '${longTextWithKey}'`),
    edits: () => startSession().edit('a.ts', 'old', longTextWithKey),
    replies: () => startSession().read('a.ts').say(longTextWithKey),
    output: () => startSession().bash('cat notes', longTextWithKey),
  };

  it.each(Object.keys(logs))('searches the full text of the %s, unless "in" excludes them', async (place) => {
    const others = Object.keys(logs).filter((other) => other !== place);
    const result = await resultOf({ never: '^AKIA\\d{4}$' }, logs[place]());
    expect([result.status, JSON.stringify(result).includes('AKIA')]).toEqual(['failed', false]);
    expect((await resultOf({ never: 'AKIA', in: others }, logs[place]())).status).toBe('passed');
  });

  it("ignores the user's messages and text that an edit removed", async () => {
    const patch = '--- a/a.ts\n+++ b/a.ts\n-debugger\n+return';
    const log = startSession('Remove the debugger').edit('a.ts', 'debugger', '').step('apply_patch', { patch }, 'ok');
    expect([
      (await resultOf({ never: 'debugger' }, log)).status,
      (await resultOf({ never: '^return' }, log)).status,
    ]).toEqual(['passed', 'failed']);
  });

  it('finishes on a regex that would cause catastrophic backtracking', async () => {
    expect((await resultOf({ never: '(a+)+$' }, startSession().bash(`echo ${'a'.repeat(200)}!`))).status).toBe(
      'passed',
    );
  });
});

describe('assertions in obs check', () => {
  const settings = { assertions: [{ name: 'tests', command_passed: 'npm test' }] };
  function setUp() {
    const sandbox = new Sandbox();
    writeDays(sandbox, 3, (at) => ({ work: at === 1 ? 'bad' : 'good' }));
    const verdicts = async (options: CheckOptions) =>
      (await runChecks({ ...sandbox.options, ...HISTORY_WINDOW, ...options })).verdicts;
    return { sandbox, verdicts };
  }

  it('uses the results stored in text-free metrics, and gives no_data if the assertion has changed', async () => {
    const { sandbox, verdicts } = setUp();
    await sandbox.score(['logs'], { settings, out: 'metrics', text: false, store: false });
    expect(await verdicts({ settings, paths: ['metrics'] })).toMatchObject([
      {
        status: 'failed',
        actual: 1,
        limit: 0,
        evidence: 'over the last 3 sessions: held in 2, broken in 1',
        places: [{ source: '1.jsonl', line: 6 }],
      },
    ]);
    expect(await verdicts({ settings: { assertions: [{ command_passed: 'npm' }] }, paths: ['metrics'] })).toMatchObject(
      [{ status: 'no_data', actual: null }],
    );
  });

  it('evaluates a new assertion on the stored sessions that still have a transcript', async () => {
    const { sandbox, verdicts } = setUp();
    await sandbox.score(['logs']);
    rmSync(sandbox.path('logs/1.jsonl'));
    expect(await verdicts({ settings, paths: [], text: false })).toMatchObject([
      { status: 'no_data', evidence: 'over the last 3 sessions: held in 2, no data in 1' },
    ]);
  });

  it('gives no_data for an assertion that applied to no session', async () => {
    const only = { assertions: [{ command_passed: 'pytest', after: '*.py' }] };
    expect(await setUp().verdicts({ settings: only })).toMatchObject([{ status: 'no_data' }]);
  });

  it("runs function assertions on the session's steps, and passes only on an explicit true", async () => {
    const assertions = [
      { name: 'three steps', verify: (session) => session.task_metrics[0].execution_trace.length === 3 },
      {
        name: 'verified',
        verify: async ({ task_metrics: [task] }) => ({
          passed: task.outcome === 'verified',
          message: task.outcome,
          line: 2,
        }),
      },
      { name: 'forgetful', verify: () => {} },
      { name: 'broken', level: 'warn', verify: () => JSON.parse('{') },
    ];
    expect(await setUp().verdicts({ assertions })).toMatchObject([
      { name: 'three steps', status: 'passed' },
      { status: 'failed', places: [{ message: 'failed', line: 2 }] },
      { status: 'no_data' },
      { status: 'failed', level: 'warn', actual: 3 },
    ]);
  });
});
