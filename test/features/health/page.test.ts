import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { withFilterableHealthData } from '../../../src/features/health/filtered-reports.ts';
import { labelMessage, listFailures, listSignals, recordFix } from '../../../src/index.ts';
import { viewPartName } from '../../../src/render/part-names.ts';
import { billedLog } from '../../support/billed-log.ts';
import { ClaudeLog, uuidFrom } from '../../support/claude-log.ts';
import {
  type DayOptions,
  HISTORY_FLAGS,
  HISTORY_WINDOW,
  initRepository,
  timeOnDay,
  writeDays,
} from '../../support/history.ts';
import { unpackPage, writeDecliningHistory, writePrivateSessions } from '../../support/page.ts';
import { Sandbox } from '../../support/sandbox.ts';

const pageOf = async (sandbox: Sandbox, ...flags: string[]) => {
  expect((await sandbox.obs(['health-report', ...HISTORY_FLAGS, '--html', 'out/report.html', ...flags])).status).toBe(
    0,
  );
  return readFileSync(sandbox.path('out/report.html'), 'utf8');
};

describe('a filtered view', () => {
  it('equals the CLI report with the same filters', async () => {
    const sandbox = new Sandbox();
    writeDecliningHistory(sandbox);
    writePrivateSessions(sandbox, 'logs/private');
    const window = { ...HISTORY_WINDOW, days: 80 };
    const choices = [
      {},
      { project: 'blog' },
      { agent: 'inhouse' },
      { model: 'claude-haiku-4-5' },
      { project: 'shop', agent: 'claude-code', model: 'claude-haiku-4-5' },
    ];
    const views = await withFilterableHealthData({ ...sandbox.options, ...window }, ({ filteredBy: narrowedTo }) =>
      choices.map((filters) => narrowedTo(filters).report),
    );
    for (const [at, filters] of choices.entries())
      expect({ ...views[at], newest_task: null }).toEqual({
        ...(await sandbox.report({ ...window, ...filters })),
        newest_task: null,
      });
    expect(views[0].failure_patterns).not.toEqual([]);
  });

  it('is embedded for every filter combination that has sessions, along with every receipt', async () => {
    const sandbox = new Sandbox();
    writeDecliningHistory(sandbox);
    const { parts } = unpackPage(await pageOf(sandbox));
    const sessionsIn = (filters) => parts[viewPartName(filters)]?.view.sessions.length;
    expect(
      [
        {},
        { project: 'blog' },
        { agent: 'inhouse' },
        { project: 'shop', model: 'claude-haiku-4-5' },
        { project: 'blog', agent: 'inhouse' },
      ].map(sessionsIn),
    ).toEqual([63, 20, 3, 20, undefined]);
    expect(Object.keys(parts).filter((name) => name.startsWith('session'))).toHaveLength(63);
  });
});

describe('change markers on the charts', () => {
  const changesIn = async (sandbox: Sandbox, options: object = HISTORY_WINDOW) =>
    withFilterableHealthData({ ...sandbox.options, ...options }, ({ filteredBy }) =>
      filteredBy({}).changes.map(({ description }) => description),
    );

  it.each([
    ['aaaaaaabbbbbbb', ['a → b']],
    ['aaaaaabbbbbbaaaaaa', ['a → b', 'b → a']],
    ['aaaaaaaaaaabbb', ['a → b']],
    ['aaaaabbaaaaaba', []],
    ['abababababab', []],
    ['baaaaaaaaa', []],
    ['aaaaaaaaaaaabb', []],
  ])('for the model sequence %s are %j', async (models, changes) => {
    const sandbox = new Sandbox();
    writeDays(sandbox, models.length, (at): DayOptions => ({ model: models[at] }));
    expect(await changesIn(sandbox)).toEqual(changes);
  });

  it('include rules file commits, placed before the first session that follows each', async () => {
    const sandbox = new Sandbox();
    const { commit } = initRepository(sandbox);
    writeDays(sandbox, 12, () => ({ cwd: sandbox.folder }));
    const [, during] = [
      commit(-1, 'CLAUDE.md'),
      commit(4, 'CLAUDE.md'),
      commit(6, 'README.md'),
      commit(20, 'CLAUDE.md'),
    ];
    const { view } = unpackPage(await pageOf(sandbox));
    expect(view.changes).toEqual([{ what: 'rule', date: '2026-03-06', description: `CLAUDE.md (commit ${during})` }]);
    expect(view.drift[0].marks).toEqual([{ change: 0, at: 3.5 }]);
    expect(view.trend.marks).toEqual([{ change: 0, at: 3.75 }]);
  });

  it('include a recorded fix', async () => {
    const sandbox = new Sandbox();
    writePrivateSessions(sandbox);
    await sandbox.score(['logs']);
    const [{ id, title }] = (await listFailures(sandbox.options)).patterns;
    await recordFix(id, { ...sandbox.options, date: '2026-03-04', rule: 'Leave the pen alone' });
    expect(await changesIn(sandbox, { until: '2026-03-31' })).toEqual([`Fix for "${title}"`]);
  });
});

describe('--html', () => {
  it('with --no-text contains no transcript text or paths, even in its compressed data', async () => {
    const sandbox = new Sandbox();
    writePrivateSessions(sandbox);
    const everything = async (...flags: string[]) => {
      const html = await pageOf(sandbox, '--project', '/home/zebra/shop', ...flags);
      return html + JSON.stringify(unpackPage(html));
    };
    expect(await everything()).toContain('Never touch the zebra pen');
    const shared = await everything('--no-text');
    expect(shared).toContain('retry_loop');
    expect(shared).toContain('Left out 1 file');
    expect(shared).not.toMatch(/zebra|stripes|obs-test-/i);
  });

  const storedPage = async (sandbox: Sandbox, ...flags: string[]) => {
    const args = ['health-report', ...HISTORY_FLAGS.slice(1), '--html', 'report.html', ...flags];
    expect((await sandbox.obs(args)).status).toBe(0);
    return unpackPage(sandbox.read('report.html')).parts;
  };

  it.each([[[]], [['--no-text']]])('with %j is the same from threads, after a label and new weights', async (flags) => {
    const sandbox = new Sandbox();
    writeDays(sandbox, 12, (at) => ({ work: at % 2 ? 'bad' : 'good', pushback: at === 3 }));
    writePrivateSessions(sandbox);
    await sandbox.score(['logs']);
    await labelMessage((await listSignals(sandbox.options)).messages[0].id, 'neutral', sandbox.options);
    sandbox.write('obs.config.json', '{"weights": {"time_efficiency": 0.9}}');
    expect(await storedPage(sandbox, ...flags, '--threads', '2')).toEqual(
      await storedPage(sandbox, ...flags, '--threads', '1'),
    );
  });

  it.each(['1', '2'])('in %s threads holds no forgotten text of a file that came back from a backup', async (count) => {
    const sandbox = new Sandbox();
    const log = new ClaudeLog('a', timeOnDay(0)).user('Plan the merger').say('The merger is planned.');
    const resumed = new ClaudeLog('a', timeOnDay(0), { sessionId: uuidFrom('b') });
    resumed.user('Plan the merger').say('The merger is planned.').wait(9000);
    sandbox.write('logs/a.jsonl', log);
    sandbox.write('logs/b.jsonl', resumed.user('Now add paging to the list of pitches').edit('list.ts').say('Added.'));
    await sandbox.score(['logs']);
    cpSync(sandbox.path('data/metrics'), sandbox.path('backup'), { recursive: true });
    await sandbox.obs(['forget', log.sessionId]);
    rmSync(sandbox.path('logs'), { recursive: true });
    cpSync(sandbox.path('backup'), sandbox.path('data/metrics'), { recursive: true });
    const text = JSON.stringify(await storedPage(sandbox, '--threads', count));
    expect([text.includes('add paging'), text.includes('merger')]).toEqual([true, false]);
  });

  it('is deterministic, prints to stdout for -, and keeps the exit code of --fail-under', async () => {
    const sandbox = new Sandbox();
    writeDays(sandbox, 3, () => ({ work: 'bad' }));
    const result = await sandbox.obs(['health-report', ...HISTORY_FLAGS, '--html', '-', '--fail-under', '0.9']);
    expect(result).toMatchObject({
      status: 1,
      stdout: await pageOf(sandbox),
      stderr: expect.stringContaining('Gate failed'),
    });
  });

  it.each([
    [['--html', 'logs/0.jsonl'], 'holds a session'],
    [['--html', 'logs'], 'is a folder'],
    [['missing', '--html', 'a.html'], 'no such file'],
    [['--html', '-', '--json'], 'nothing else'],
  ])('exits 2 for %j, and writes nothing', async (args, message) => {
    const sandbox = new Sandbox();
    writeDays(sandbox, 1, () => ({}));
    expect(await sandbox.obs(['health-report', ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
    expect(existsSync(sandbox.path('a.html'))).toBe(false);
    expect(readFileSync(sandbox.path('logs/0.jsonl'), 'utf8')).toMatch(/^{/);
  });
});

describe('--markdown', () => {
  it('includes the figures and the gate result, and escapes markup', async () => {
    const sandbox = new Sandbox();
    writeDecliningHistory(sandbox);
    const prompt = 'Fix <img src=x> | ![a](https://example.com/a) @team `cart`';
    const log = new ClaudeLog('hostile', timeOnDay(60), { cwd: '/home/dev/<b>' })
      .user(prompt)
      .edit('cart.ts')
      .test(false)
      .say('All tests pass.');
    sandbox.write(
      'logs/hostile.jsonl',
      log
        .user('No, that is wrong. It still does not work.')
        .say('Sorry.')
        .user('This is useless, you broke it again!')
        .say('Sorry.'),
    );
    const { status, stdout } = await sandbox.obs([
      'health-report',
      ...HISTORY_FLAGS,
      '--markdown',
      '--text',
      '--verbose',
      '--fail-under',
      '0.9',
    ]);
    expect(status).toBe(1);
    for (const text of [
      '## Health report · 2026-02-26 to 2026-06-30\n\nWorse: fitness fell',
      `| Fitness score, 0 to 1 | ${(await sandbox.report(HISTORY_WINDOW)).avg_fitness.toFixed(2)}`,
      '| Days | Fitness | You pushed back |\n| --- | ---: | ---: |\n| 2026-02-26 to 03-03 |',
      String.raw`Fix \<img src=x\> \| \!\[a\](https\://example.com/a) \@team`,
      String.raw`\<b\> (1 day)`,
      'Gate failed',
    ])
      expect(stdout).toContain(text);
    expect(stdout.replace(/`obs [^`]*`/g, '')).not.toMatch(/(?<!\\)[<`]/);
  });
});

it("marks a session's spend in the table if most of it is an estimate", async () => {
  const sandbox = new Sandbox();
  const usage = { service_tier: 'priority' };
  sandbox.write('logs/0.jsonl', billedLog('priority', [{ model: 'gpt-5.4', input: 100_000, usage }]));
  expect(unpackPage(await pageOf(sandbox)).view.sessions).toMatchObject([{ spendText: '~$0.50' }]);
});
